#pragma once

#include <vector>

#include "neighbors/kd_tree.hpp"

namespace inkspread::density {

// The step to which the values were rounded, or 0 if their smallest gaps share no length. A few
// distinct values are categories, and have no step.
double rounding_step(const std::vector<double>& values);

// The same for each column, from a sample.
std::vector<double> rounding_steps(const Points& points);

}  // namespace inkspread::density
