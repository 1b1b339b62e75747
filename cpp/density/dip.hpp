// A test of unimodality on a line, in the spirit of Hartigan's dip and of ISO-SPLIT (Magland and
// Barnett).
#pragma once

#include <vector>

#include "base/types.hpp"

namespace inkspread::density {

// The log-likelihood ratio for a Poisson rate being lower in the first of two windows, against
// equal rates. 0 if it is not lower.
double poisson_ratio(double count, double width, double other_count, double other_width);

struct Reading {
  double position;
  double weight;
};

// The evidence for a valley where `left` ends and `right` begins: the greatest log-likelihood
// ratio that a window there has against the fullest window on each side. As in a quasi-Poisson
// test, ratios are divided by the dispersion. The null allows the valley `share` of the peaks'
// rate. Reorders both.
double dip_evidence(std::vector<Reading>& left, std::vector<Reading>& right, double dispersion,
                    double share);

}  // namespace inkspread::density
