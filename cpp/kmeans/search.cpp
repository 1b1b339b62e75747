#include "kmeans/search.hpp"

#include <random>

namespace inkspread::kmeans {
namespace {

using Random = std::mt19937_64;

constexpr Effort kThorough{40, 1e-4, kInfinity};
constexpr Index kFewClusters = 10;
constexpr int kMostCycles = 12;
constexpr Index kMostSwaps = 60;
constexpr double kWorthwhile = 1e-4;
constexpr double kPromising = 1.01;
// If the cheapest merge costs this many times what the best split gains, no exchange can pay.
constexpr double kSettledRatio = 4;

void keep_better(Partition& partition, Partition trial) {
  partition.work = trial.work;
  // The margin keeps rounding from choosing between equals.
  if (trial.size() == partition.size() && trial.error() < partition.error() * (1 - 1e-12)) {
    partition = std::move(trial);
  }
}

// Merges a random cluster into its neighbour, and splits another in a random direction. This
// reaches groupings that the greedy choices never do.
void try_swaps(Partition& partition, Index n_swaps, double work_limit, Random& random,
               Executor& executor) {
  const auto below = [&](Index limit) { return static_cast<Index>(random() % limit); };
  for (; n_swaps > 0 && partition.work < work_limit; --n_swaps) {
    Partition trial = partition;
    merge(trial, closest_to(trial, below(trial.size())));
    refine(trial, {1, kRough.tolerance, work_limit}, executor);
    const Index cluster = below(trial.size());
    const std::vector<Index>& members = trial.clusters[cluster].members;
    split_towards(trial, cluster, members[below(length(members))]);
    refine(trial, kRough.until(work_limit), executor);
    if (trial.error() < kPromising * partition.error()) {
      refine(trial, kThorough.until(work_limit), executor);
    }
    keep_better(partition, std::move(trial));
  }
}

void merge_closest(Partition& partition, Index n_clusters, Effort effort, Executor& executor) {
  while (partition.size() > n_clusters) {
    // Merges far above the goal seldom touch each other, so they share one refinement.
    for (Index batch = ceil_div(partition.size() - n_clusters, 2); batch > 0; --batch) {
      merge(partition, closest_pair(partition, executor));
    }
    if (partition.size() > n_clusters) refine(partition, effort, executor);
  }
}

// Chooses all the merges at once, by clustering the clusters: swaps cost little on so few points.
void merge_in_groups(Partition& partition, Index n_clusters, Random& random, Executor& executor) {
  Points means(partition.points->n_columns);
  for (const Cluster& cluster : partition.clusters) {
    std::copy(cluster.mean.begin(), cluster.mean.end(), means.add(cluster.weight));
  }
  Partition groups(means);
  split_to(groups, means.size(), executor);
  if (groups.size() <= n_clusters) return;
  merge_closest(groups, n_clusters, kRough.until(0), executor);
  refine(groups, kThorough, executor);
  try_swaps(groups, 10 + n_clusters, kInfinity, random, executor);
  partition.work += groups.work;

  std::vector<Index> leaders(means.size());
  for (const Cluster& group : groups.clusters) {
    const Index leader = *std::min_element(group.members.begin(), group.members.end());
    for (const Index member : group.members) leaders[member] = leader;
  }
  // Last first, because a merge renumbers the last cluster.
  for (Index i = means.size() - 1; i > 0; --i) {
    if (leaders[i] != i) merge(partition, {leaders[i], i, 0});
  }
}

// Splits `extra` clusters past the goal and merges back, leaving half the work for the last
// refinement. Returns whether the result is beyond doubt.
bool split_and_merge(Partition& partition, Index n_clusters, Index extra, double work_limit,
                     Random& random, Executor& executor) {
  const Effort rough = kRough.until((partition.work + work_limit) / 2);
  const double next_gain = split_to(partition, n_clusters, executor);
  const bool is_settled = closest_pair(partition, executor).cost > kSettledRatio * next_gain;
  if (!is_settled) {
    split_to(partition, n_clusters + ceil_div(extra, 4), executor);
    split_to(partition, n_clusters + extra, executor, Gain::kError,
             (rough.work_limit + work_limit) / 2);
    refine(partition, rough, executor);
    if (n_clusters <= kFewClusters) merge_in_groups(partition, n_clusters, random, executor);
    merge_closest(partition, n_clusters, rough, executor);
  }
  // However little work is left, two rounds repay their cost many times.
  refine(partition, {2, kThorough.tolerance, kInfinity}, executor);
  refine(partition, kThorough.until(work_limit), executor);
  return is_settled;
}

}  // namespace

double affordable_work(Index n_rows, Index n_columns, Index n_clusters) {
  const auto k = static_cast<double>(n_clusters);
  const auto d = static_cast<double>(n_columns);
  // The summary stops growing with the rows, and so should the search.
  const double n = std::min(static_cast<double>(n_rows), 300 * std::sqrt(n_rows));
  return std::clamp(n / 1000, 0.3, 1.0) * (3e6 + 2e5 * k) + n * (500 + 40 * d + k * (70 + 4 * d));
}

void settle_at(Partition& partition, Index n_clusters, double budget, std::uint64_t seed,
               Executor& executor) {
  executor.stage("splitting and merging");
  const double limit = partition.work + budget;
  merge_closest(partition, n_clusters, kRough.until(limit - budget / 2), executor);
  if (n_clusters == 1) return;
  Random random(seed);
  Index extra = std::max<Index>(n_clusters / 2 + 2, 11);
  if (split_and_merge(partition, n_clusters, extra, limit, random, executor)) return;

  extra = ceil_div(n_clusters, 4);
  for (int cycle = 0; cycle < kMostCycles && extra > 1 && partition.work < limit; ++cycle) {
    Partition trial = partition;
    const bool is_settled = split_and_merge(trial, n_clusters, extra, limit, random, executor);
    if (trial.error() > partition.error() * (1 - kWorthwhile)) extra /= 2;
    keep_better(partition, std::move(trial));
    if (is_settled) return;
  }
  try_swaps(partition, kMostSwaps, limit, random, executor);
}

}  // namespace inkspread::kmeans
