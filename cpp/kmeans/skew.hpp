#pragma once

#include "kmeans/points.hpp"

namespace inkspread::kmeans {

// Whether the points are surely not symmetric about a centre. Takes time in the cube of the
// columns.
bool is_skewed(const Points& points);

}  // namespace inkspread::kmeans
