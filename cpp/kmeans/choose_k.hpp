// The choice of k: split well past the first k, and merge until only real borders are left.
#pragma once

#include "kmeans/partition.hpp"

namespace inkspread::kmeans {

struct Choice {
  Index n_clusters;
  // The points of each cluster; empty for one cloud, and for the segments of a skewed table.
  std::vector<std::vector<Index>> groups{};
  std::vector<Step> history{};
};

// `row_weight` is the weight of a row that occurs once.
Choice choose_k(const Points& points, Index first_k, double row_weight, Executor& executor);

}  // namespace inkspread::kmeans
