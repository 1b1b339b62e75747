// The direction that best tells two sets of points apart: Fisher's linear discriminant.
#pragma once

#include <vector>

#include "density/dip.hpp"
#include "neighbors/kd_tree.hpp"

namespace inkspread::density {

// The position of each set's points along that direction, which leads from set 0 to set 1. Each
// point is left out of its own set's mean, or any two small sets would part in many columns.
void project_on_discriminant(const Points& points, const Buffer<double>& weights,
                             const std::vector<Site> (&sets)[2],
                             std::vector<Reading> (&readings)[2]);

}  // namespace inkspread::density
