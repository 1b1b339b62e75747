// A partition of the summary into clusters that are never empty, and the moves that change it.
#pragma once

#include <cstdint>
#include <vector>

#include "base/executor.hpp"
#include "kmeans/points.hpp"

namespace inkspread::kmeans {

// The best known way to split a cluster.
struct Cut {
  std::vector<char> is_beyond;  // For each member; empty until a cut has been looked for.
  double gain = 0;              // The fall in error; 0 if the cluster cannot be cut.
};

struct Cluster {
  std::vector<Index> members;
  Vector mean;
  double weight = 0;
  double error = 0;  // The weighted sum of squared distances to the mean.
  double squared_radius = 0;
  // Where the mean was when points were last compared with it; empty if they never were.
  Vector compared_at;
  // No merge with a cluster that is unchanged since this was set costs less.
  double merge_floor = 0;
  bool is_apart = false;  // A real border parts it from its nearest neighbour.
  Cut cut;
};

// The state after one split or merge.
struct Step {
  bool is_split;
  Index n_clusters;
  double explained_variance;
};

struct Partition {
  // One cluster of all the points, which must outlive the partition.
  explicit Partition(const Points& all);

  Index size() const { return length(clusters); }
  double error() const;
  // Brings a cluster's figures up to date with its members.
  void measure(Cluster& cluster);
  // Adds a cluster of points that are in no other.
  void add(std::vector<Index> members);
  // The state as it is now, for the history.
  Step step(bool is_split) const {
    return {is_split, size(), std::max(0.0, 1 - error() / total_error)};
  }
  // Counts the work of reading `n_points` points one at a time.
  void charge(Index n_points) { work += static_cast<double>(n_points * (4 * points->width + 30)); }

  const Points* points;
  std::vector<Cluster> clusters;
  Vector distances;  // Squared, from each point to its cluster's mean.
  double total_weight;
  double total_error;  // Of one cluster.
  std::vector<Step> history;
  // An estimate of the time spent, in which one column of one distance in a Tile counts 1. Budgets
  // use this and not the clock, so that results repeat.
  double work = 0;
};

// Calls body(item, worker) for each item, on several threads only if `work`, in values read, is
// enough to repay them.
template <class Body>
void for_each_item(Index n_items, Index work, Executor& executor, Body body) {
  constexpr Index kWorkPerTask = 1 << 15;
  const Index n_tasks = std::max<Index>(1, work / kWorkPerTask);
  executor.for_each_range(n_items, std::max<Index>(1, ceil_div(n_items, n_tasks)),
                          [&](Index begin, Index end, int worker) {
                            for (Index item = begin; item < end; ++item) body(item, worker);
                          });
}

// What splits are ranked by: the fall in error, or the rise in likelihood, which measures that fall
// in each cluster's own width.
enum class Gain : std::uint8_t { kError, kLikelihood };

// Splits the cluster that gains most, until there are `n_clusters` or none can be split.
// Returns what the next split would gain.
double split_to(Partition& partition, Index n_clusters, Executor& executor,
                Gain measure = Gain::kError, double work_limit = kInfinity);

// Splits one cluster, if it can be, starting from the direction of one of its members.
void split_towards(Partition& partition, Index cluster, Index member);

// Two clusters, and the rise in error that merging them would bring.
struct Pair {
  Index first;
  Index second;
  double cost;
};

// A cluster's partner: the one that it costs least to merge with, or the one with the nearest mean.
using FindPartner = Pair (*)(const Partition& partition, Index cluster);
Pair closest_to(const Partition& partition, Index cluster);
Pair nearest_to(const Partition& partition, Index cluster);

// The cheapest merge of a cluster that is not apart with its partner; infinite if all are apart.
Pair closest_pair(Partition& partition, Executor& executor, FindPartner partner_of = closest_to);
void merge(Partition& partition, const Pair& pair);

struct Effort {
  Effort until(double work) const { return {max_rounds, tolerance, work}; }
  int max_rounds;
  // A mean counts as unmoved while its shift is worth less than this share of its cluster's error.
  double tolerance;
  double work_limit;  // No round starts once the partition's work has reached this.
};

// Moves points between clusters, near the means that have moved, while that lowers the error.
void refine(Partition& partition, Effort effort, Executor& executor);

}  // namespace inkspread::kmeans
