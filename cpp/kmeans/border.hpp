// The one criterion for k: whether the border between two clusters is real.
#pragma once

#include "kmeans/partition.hpp"

namespace inkspread::kmeans {

// The evidence that a border needs among `n_rows`, in standard normal deviations.
double score_needed(double n_rows);

// A border is real if merging across it lowers the likelihood, in which each cluster has its own
// width and weight, and if the points thin out across it. Borders that are alike pool their
// evidence. Reads the merge floors that closest_pair sets.
bool is_real_border(const Partition& partition, const Pair& pair, double needed);

}  // namespace inkspread::kmeans
