#include "kmeans/search.hpp"

namespace inkspread::kmeans {
namespace {

constexpr Effort kThorough{30, 1e-4};
constexpr int kMostCycles = 6;
constexpr double kWorthwhile = 1e-4;
// With merges this much dearer than those just undone, no exchange of centres can pay.
constexpr double kSettledRatio = 4;

// Splits to `peak` clusters and merges back. Returns whether the result is beyond doubt.
bool split_and_merge(Partition& partition, Index peak, Index n_clusters, Executor& executor) {
  grow(partition, peak, executor);
  double dearest = 0;
  while (partition.size() > n_clusters) {
    // Merges far above the goal seldom touch each other, so they share one refinement.
    for (Index batch = ceil_div(partition.size() - n_clusters, 3); batch > 0; --batch) {
      const Pair pair = closest_pair(partition, executor);
      dearest = std::max(dearest, pair.cost);
      merge(partition, pair);
    }
    refine(partition, kRough, executor);
  }
  refine(partition, kThorough, executor);
  return closest_pair(partition, executor).cost > kSettledRatio * dearest;
}

}  // namespace

void grow(Partition& partition, Index n_clusters, Executor& executor) {
  // Early cuts pass through true clusters; refining returns the slivers before they draw splits.
  for (const Index size : {2 * n_clusters / 3, n_clusters}) {
    if (size <= partition.size()) continue;
    split_to(partition, size, executor);
    refine(partition, kRough, executor);
  }
}

void settle_at(Partition& partition, Index n_clusters, Executor& executor) {
  executor.stage("splitting and merging");
  Index extra = n_clusters == 1 ? 0 : n_clusters / 2 + 2;
  if (split_and_merge(partition, n_clusters + extra, n_clusters, executor)) return;
  for (int cycle = 0; cycle < kMostCycles && extra > 0; ++cycle) {
    extra = std::min(extra, ceil_div(n_clusters, 3));
    Partition trial = partition;
    const bool is_settled = split_and_merge(trial, n_clusters + extra, n_clusters, executor);
    if (trial.error() > partition.error() * (1 - kWorthwhile)) extra /= 2;
    if (trial.error() < partition.error() * (1 - 1e-12)) partition = std::move(trial);
    if (is_settled) break;
  }
}

}  // namespace inkspread::kmeans
