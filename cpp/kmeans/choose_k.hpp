// The choice of k, from the errors met while merging back from far too many clusters.
#pragma once

#include <cstdint>

#include "kmeans/partition.hpp"

namespace inkspread::kmeans {

// The automatic search looks for no more clusters than this: its time grows with their square.
constexpr Index kMostFound = 5000;

// What a number of clusters rests on. Islands must stay as they are, even where cutting a heavy one
// and joining two light ones would lower the error.
enum class Basis : std::uint8_t { kNoGroups, kKnee, kIslands };

struct Choice {
  Index n_clusters;
  Partition start;  // The one to go on from, with the history of the whole search.
  Basis basis = Basis::kNoGroups;
};

// `components` are the leading principal components of `points`.
Choice choose_k(const Points& points, const Points& components, Index first_k, Executor& executor);

}  // namespace inkspread::kmeans
