// The cluster tree as users cut it: the merges in reverse, without those that part no cluster.
#pragma once

#include <optional>

#include "density/background.hpp"

namespace inkspread::density {

// How a cluster parts from an earlier one.
struct Split {
  Label parent;
  double evidence;
  double log_cost;  // of undoing it, by Ward's criterion; NaN if it is down to chance
  // Whether the cluster is noise, and not part of its parent, in the cuts before it appears.
  bool is_detached;
};

// Cluster 0 is the root, and a cut into k clusters keeps the first k.
struct Hierarchy {
  std::vector<Split> splits;
  Index n_default = 0;
  // By point, its cluster in the finest cut, or kNoise.
  Buffer<Label> leaf_of;

  Index size() const { return length(splits); }
  // Throws std::invalid_argument unless all the above holds. For a tree from outside.
  void validate() const;
  // By cluster, the one that holds it in the cut into `count`, or kNoise.
  std::vector<Label> cut(Index count) const;
  // Undoes each split that leaves a side with no weight, or with less than `least`.
  void prune(const Buffer<double>& weight_of_point, double least);
};

// With no least weight, a cluster needs a few points.
Hierarchy condense(const Cloud& cloud, const Basins& basins, const Dendrogram& dendrogram,
                   const Background& background, std::optional<double> least_weight);

}  // namespace inkspread::density
