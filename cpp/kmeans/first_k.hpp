// Phase 1: a first k, which sets the size of the summary and how far to split.
#pragma once

#include "kmeans/partition.hpp"

namespace inkspread::kmeans {

// The automatic search looks for no more clusters than this: its time grows with their square.
constexpr Index kMostFound = 5000;

Index predict_k(const Points& points, Executor& executor);

// For a sample too large to split: estimates the number of groups, if there are many hundreds, from
// the gaps among the nearest neighbours of a few points. Gives 0 unless most of those are in a
// group.
Index count_small_groups(const Points& points, Executor& executor);

}  // namespace inkspread::kmeans
