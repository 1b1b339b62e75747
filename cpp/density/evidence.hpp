// How surely the border between two groups of points is more than chance. The null hypothesis is
// that both were drawn from one density with no valley between them, and evidence is a
// log-likelihood ratio against it. The best of many borders and windows has no simple distribution,
// so the allowances for choosing them were set on single clouds, rings and strips, and on the
// suites.
#pragma once

#include "density/border_dip.hpp"

namespace inkspread::density {

// The evidence that a border needs, if `n_upheld` borders have it.
double least_evidence(const Cloud& cloud, Index n_upheld);

// The share of the smaller group's edges that cross the border, in effect.
double conductance(const Group& one, const Group& other, const Border& border);

double border_evidence(const Cloud& cloud, const Group& one, const Group& other,
                       const Border& border, BorderDip& dip);

}  // namespace inkspread::density
