// Rounded columns. Their rows lie on planes, and gaps between those say nothing about clusters.
#pragma once

#include <vector>

#include "semiden/sites.hpp"

namespace inkspread::semiden {

// The step of a column with five or more values that are mostly evenly spaced, or else 0.
double rounding_step(const Sites& sites, Index column, Executor& executor);

// The steps of the columns that are rounded so coarsely that neighbours seldom cross from one value
// to the next, and 0 for the other columns.
std::vector<double> stripe_steps(const Sites& sites, Executor& executor);

// The sites, each moved by up to half a step in a way that looks random but is the same each time.
Points dither(const Sites& sites, const std::vector<double>& steps, Executor& executor);

}  // namespace inkspread::semiden
