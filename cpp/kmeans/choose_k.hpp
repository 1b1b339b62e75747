// The choice of k, from the errors met while merging back from far too many clusters.
#pragma once

#include "kmeans/partition.hpp"

namespace inkspread::kmeans {

// The automatic search considers no more clusters than this, unless the lower bound does.
constexpr Index kMostFound = 2000;

struct Choice {
  Index n_clusters;
  Partition start;  // The one to go on from, with the history of the whole search.
};

// `components` are the leading principal components of `points`.
Choice choose_k(const Points& points, const Points& components, Index first_k, Executor& executor);

}  // namespace inkspread::kmeans
