#pragma once

#include "base/buffer.hpp"
#include "base/executor.hpp"
#include "neighbors/kd_tree.hpp"

namespace inkspread {

// The k nearest other sites of each site, nearest first. Ties go to the earlier site.
struct Neighbors {
  Index k = 0;
  Buffer<Site> sites;
  Buffer<double> distances;

  const Site* of(Index site) const { return sites.data() + site * k; }
  const double* distances_of(Index site) const { return distances.data() + site * k; }
};

// k is lowered to the number of other sites if there are too few. The search is exact unless
// `scope` is given: above 3 columns it then keeps to the least subtree that has that many sites.
Neighbors nearest_neighbors(const KdTree& tree, Index k, Executor& executor,
                            Index scope = KdTree::kMaxPoints);

}  // namespace inkspread
