#pragma once

#include <array>
#include <cstdint>

#include "base/rows.hpp"
#include "neighbors/kd_tree.hpp"

namespace inkspread::dbscan {

enum class Metric { kEuclidean, kHaversine, kCosine };

// Haversine and cosine distances rise with the chord between unit vectors, so every metric is
// Euclidean once its rows are placed as points.
struct Space {
  Metric metric;
  double eps;

  // Two points are neighbours if their squared distance, summed from the first column to the
  // last, is at most this. That is the test of scikit-learn's kd-tree, to the last bit.
  double limit() const;
};

std::array<double, 3> unit_vector(double latitude, double longitude);

constexpr Site kNoSite = -1;

struct Sites {
  KdTree tree;
  // kNoSite for a row without a point.
  Buffer<Site> of_row;
  Index n_non_finite;
};

// Throws std::invalid_argument if haversine's rows are not latitudes and longitudes in radians.
Sites find_sites(const Rows& rows, Space space, Executor& executor);

// Replaces each entry other than -1 by the table's, as from a row's site to its label.
void look_up(Buffer<std::int32_t>& entries, const Buffer<Label>& table, Executor& executor);

}  // namespace inkspread::dbscan
