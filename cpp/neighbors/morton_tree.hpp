#pragma once

#include "neighbors/kd_tree.hpp"

namespace inkspread {

constexpr Index kMortonLeafSize = 64;

// A kd-tree of points in 2 or 3 columns, built several times sooner than by its constructor: one
// radix sort along the Morton curve settles up to 30 levels. In return, the order within a leaf
// follows that of the points, and equal points share a site only if they would overfill a leaf.
KdTree morton_tree(Points points, Buffer<Site>& site_of_point, Executor& executor);

}  // namespace inkspread
