#include "kmeans/choose_k.hpp"

#include "base/principal_components.hpp"
#include "kmeans/border.hpp"
#include "kmeans/first_k.hpp"
#include "kmeans/repeats.hpp"
#include "kmeans/search.hpp"
#include "kmeans/skew.hpp"

namespace inkspread::kmeans {
namespace {

// Small pieces leave no room for two light clusters in one.
constexpr Index kPointsPerPiece = 32;
constexpr Index kMostPieces = 512;
constexpr Index kClustersPerMerge = 16;
// The share of the variance that one more segment of a skewed table has to explain.
constexpr double kSignificantGain = 0.05;
constexpr Index kFewestValuesPerGroup = 5;

// How far to split in order to merge back to k.
constexpr Index well_past(Index n_clusters) { return n_clusters + n_clusters / 2 + 10; }

void grow(Partition& partition, Index n_clusters, Executor& executor) {
  executor.stage("splitting");
  const Index finest =
      std::max(n_clusters, std::min(partition.points->size() / kPointsPerPiece, kMostPieces));
  // Wide clusters first and then narrow ones, which hold little of the error. Early cuts pass
  // through true clusters; refining returns the slivers before they draw splits.
  for (const auto& [size, gain] :
       {std::pair(2 * n_clusters / 3, Gain::kError), std::pair(finest, Gain::kLikelihood)}) {
    if (size <= partition.size()) continue;
    split_to(partition, size, executor, gain);
    refine(partition, kRough, executor);
  }
}

// Merges neighbours, cheapest first, until a real border parts each cluster from its nearest.
void merge_within_borders(Partition& partition, double needed, Executor& executor) {
  executor.stage("merging");
  const Points& points = *partition.points;
  // A merge can overturn the verdicts around it, so the last round is one without a merge.
  for (Index before = 0; before != partition.size();) {
    before = partition.size();
    for (Cluster& cluster : partition.clusters) cluster.is_apart = false;
    while (partition.size() > 1) {
      executor.checkpoint();
      const Pair pair = closest_pair(partition, executor, nearest_to);
      if (pair.cost == kInfinity) break;
      if (is_real_border(partition, pair, needed)) {
        partition.clusters[pair.first].is_apart = true;
        continue;
      }
      merge(partition, pair);
      // Merges among many clusters seldom touch each other, so they share one refinement.
      if (partition.size() % ceil_div(partition.size(), kClustersPerMerge) != 0) continue;
      const double allowance = affordable_work(points.size(), points.n_columns, partition.size());
      refine(partition, kRough.until(partition.work + allowance / 6), executor);
    }
  }
}

Choice find_groups(const Points& points, Index first_k, double needed, Executor& executor) {
  const Index most = std::min(points.size() / 2 + 1, well_past(kMostFound));
  for (Partition peak(points);;) {
    grow(peak, std::min(well_past(first_k), most), executor);
    Partition found = peak;
    merge_within_borders(found, needed, executor);
    const Index k = found.size();
    if (k > first_k && well_past(first_k) < most) {
      first_k = k + k / 8;
      continue;
    }
    Choice choice{k};
    for (Cluster& cluster : found.clusters) {
      if (k > 1) choice.groups.push_back(cluster.members);
      cluster.is_apart = false;
    }
    // The history goes on to one cluster, to show what each coarser k would explain.
    while (found.size() > 1) merge(found, closest_pair(found, executor));
    choice.history = std::move(found.history);
    return choice;
  }
}

// The paper's rule: add clusters while the explained variance rises significantly.
Index count_segments(const std::vector<Step>& history, Index n_groups) {
  // The history ends with the merges down to one cluster.
  const auto explained = [&](Index k) { return history[length(history) - k].explained_variance; };
  Index k = n_groups;
  while (k < length(history) && explained(k + 1) - explained(k) > kSignificantGain) ++k;
  return k;
}

// Leaves only the first `n_points`, and the groups that hold any of them.
void drop_copies(Choice& choice, Index n_points) {
  std::vector<std::vector<Index>> groups;
  for (std::vector<Index>& group : choice.groups) {
    group.erase(std::remove_if(group.begin(), group.end(), [&](Index i) { return i >= n_points; }),
                group.end());
    if (!group.empty()) groups.push_back(std::move(group));
  }
  choice.groups = std::move(groups);
  choice.n_clusters = std::max<Index>(1, length(choice.groups));
}

// The points of the group that holds the most error.
Points largest_group(const Points& points, const Choice& choice) {
  if (choice.groups.empty()) return points;
  Partition groups(points);
  groups.clusters.clear();
  for (const std::vector<Index>& group : choice.groups) groups.add(group);
  const auto largest =
      std::max_element(groups.clusters.begin(), groups.clusters.end(),
                       [](const Cluster& a, const Cluster& b) { return a.error < b.error; });
  Points result(points.n_columns);
  for (const Index i : largest->members) {
    std::copy_n(points[i], points.n_columns, result.add(points.weights[i]));
  }
  return result;
}

}  // namespace

Choice choose_k(const Points& points, Index first_k, double row_weight, Executor& executor) {
  const std::optional<Points> dithered = dither(points, row_weight);
  const bool may_be_values = !dithered && are_repeated_values(points, row_weight);
  const Points& sample = dithered ? *dithered : points;
  const Components components = principal_components(sample, executor);
  // Chance groups among a few values would outrank the values, so they get no benefit of the doubt.
  const double needed =
      score_needed(may_be_values ? kInfinity : static_cast<double>(sample.size()));
  Choice choice =
      find_groups(components.narrower ? *components.narrower : sample, first_k, needed, executor);
  // A few rows beyond a real border do not make the rest of a skewed table one cluster.
  const Index segments = count_segments(choice.history, choice.n_clusters);
  const bool has_segments =
      segments > choice.n_clusters && is_skewed(largest_group(components.leading, choice));
  drop_copies(choice, points.size());
  if (may_be_values &&
      (choice.groups.empty() || choice.n_clusters * kFewestValuesPerGroup > points.size())) {
    return {points.size(), {}, std::move(choice.history)};
  }
  if (has_segments) return {segments, {}, std::move(choice.history)};
  return choice;
}

}  // namespace inkspread::kmeans
