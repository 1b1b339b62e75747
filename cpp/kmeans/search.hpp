// The split-merge search on the summary.
#pragma once

#include <cstdint>

#include "kmeans/partition.hpp"

namespace inkspread::kmeans {

// For the steps on the way, which need to be about right.
constexpr Effort kRough{8, 2e-3, kInfinity};

// The work that the search may spend on a table: about that of seeding and a few Lloyd passes.
double affordable_work(Index n_rows, Index n_columns, Index n_clusters);

// Takes a partition of any size to a good one of `n_clusters`, or of as many as the points allow.
void settle_at(Partition& partition, Index n_clusters, double budget, std::uint64_t seed,
               Executor& executor);

}  // namespace inkspread::kmeans
