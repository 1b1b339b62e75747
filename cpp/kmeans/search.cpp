#include "kmeans/search.hpp"

#include <random>

namespace inkspread::kmeans {
namespace {

constexpr Effort kThorough{40, 1e-4, kInfinity};
constexpr int kMostTrials = 60;
constexpr double kWorthwhile = 1e-4;
constexpr double kPromising = 1.01;
// If the cheapest merge costs this many times what the best split gains, no exchange can pay.
constexpr double kSettledRatio = 4;

Effort until(Effort effort, double work_limit) {
  effort.work_limit = work_limit;
  return effort;
}

void merge_to(Partition& partition, Index n_clusters, Effort effort, Executor& executor) {
  while (partition.size() > n_clusters) {
    // Merges far above the goal seldom touch each other, so they share one refinement.
    for (Index batch = ceil_div(partition.size() - n_clusters, 2); batch > 0; --batch) {
      merge(partition, closest_pair(partition, executor));
    }
    if (partition.size() > n_clusters) refine(partition, effort, executor);
  }
}

// Splits `extra` clusters past the goal and merges back, leaving half the work for the last
// refinement. Returns whether the result is beyond doubt.
bool split_and_merge(Partition& partition, Index n_clusters, Index extra, double work_limit,
                     Executor& executor) {
  const Effort rough = until(kRough, (partition.work + work_limit) / 2);
  merge_to(partition, n_clusters, rough, executor);
  const double next_gain = split_to(partition, n_clusters, executor);
  bool is_settled = closest_pair(partition, executor).cost > kSettledRatio * next_gain;
  if (!is_settled) {
    split_to(partition, n_clusters + extra, executor);
    refine(partition, rough, executor);
    merge_to(partition, n_clusters, rough, executor);
  }
  // However little work is left, two rounds repay their cost many times.
  refine(partition, {2, kThorough.tolerance, kInfinity}, executor);
  refine(partition, until(kThorough, work_limit), executor);
  return is_settled;
}

// Merges a random cluster into its neighbour, and splits another in a random direction. With few
// clusters, this reaches groupings that the greedy choices never do.
void swap_at_random(Partition& partition, std::mt19937_64& random, double work_limit,
                    Executor& executor) {
  const auto below = [&](Index limit) { return static_cast<Index>(random() % limit); };
  merge(partition, closest_to(partition, below(partition.size())));
  refine(partition, {1, kRough.tolerance, work_limit}, executor);
  const Index cluster = below(partition.size());
  const std::vector<Index>& members = partition.clusters[cluster].members;
  split_towards(partition, cluster, members[below(length(members))]);
  refine(partition, until(kRough, work_limit), executor);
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

double affordable_work(Index n_rows, Index n_columns, Index n_clusters) {
  const auto k = static_cast<double>(n_clusters);
  const auto d = static_cast<double>(n_columns);
  const double per_row = 500 + 40 * d + k * (70 + 4 * d);
  return 3e6 + 2e5 * k + static_cast<double>(n_rows) * per_row;
}

void settle_at(Partition& partition, Index n_clusters, double budget, std::uint64_t seed,
               Executor& executor) {
  executor.stage("splitting and merging");
  const double limit = partition.work + budget;
  if (n_clusters == 1) return merge_to(partition, 1, until(kRough, 0), executor);
  if (split_and_merge(partition, n_clusters, n_clusters / 2 + 2, limit, executor)) return;

  std::mt19937_64 random(seed);
  Index extra = ceil_div(n_clusters, 4);
  for (int attempt = 0; attempt < kMostTrials && partition.work < limit; ++attempt) {
    Partition trial = partition;
    bool is_settled = false;
    if (extra > 1) {
      is_settled = split_and_merge(trial, n_clusters, extra, limit, executor);
      if (trial.error() > partition.error() * (1 - kWorthwhile)) extra /= 2;
    } else {
      swap_at_random(trial, random, limit, executor);
      if (trial.error() < kPromising * partition.error())
        refine(trial, until(kThorough, limit), executor);
    }
    partition.work = trial.work;
    if (trial.size() == partition.size() && trial.error() < partition.error() * (1 - 1e-12)) {
      partition = std::move(trial);
    }
    if (is_settled) break;
  }
}

}  // namespace inkspread::kmeans
