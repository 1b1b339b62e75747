#include "neighbors/knn.hpp"

#include <algorithm>

#include "neighbors/block_search.hpp"
#include "neighbors/nearest_sites.hpp"
#include "neighbors/walk.hpp"

namespace inkspread {
namespace {

using NodeId = KdTree::NodeId;
constexpr Index kMostColumnsToWalk = 3;
constexpr double kSpareVolume = 1.65;

void search_by_walks(const KdTree& tree, Index first_leaf, Index last_leaf, Neighbors& neighbors,
                     Executor& executor) {
  const Index capacity = Points::padded(3 * neighbors.k);
  Buffer<NearestSites::Found> pile(capacity);
  with_walker(tree, [&](auto& walker) INKSPREAD_INLINE {
    // A bound guessed from the last few sites spares most offers. If it was too tight, the list is
    // not full and the walk is made again.
    const double slack = std::pow(kSpareVolume, 2.0 / static_cast<double>(tree.n_columns()));
    double typical = kInfinity;
    NearestSites nearest(neighbors.k, pile.data(), capacity);
    for (Index position = first_leaf; position < last_leaf; ++position) {
      const NodeId leaf = tree.leaves()[position];
      for (Site site = tree.nodes()[leaf].begin; site < tree.nodes()[leaf].end; ++site) {
        tree.sites().read(site, walker.query());
        for (const double bound : {slack * typical, slack * slack * slack * typical, kInfinity}) {
          nearest.start(site, bound);
          walker.walk(leaf, nearest);
          if (nearest.is_full()) break;
        }
        nearest.finish(neighbors);
        typical = std::min(0.7 * typical + 0.3 * nearest.bound(), 2 * nearest.bound());
      }
      executor.checkpoint();
    }
  });
}

}  // namespace

Neighbors nearest_neighbors(const KdTree& tree, Index k, Executor& executor, Index scope) {
  Neighbors neighbors;
  neighbors.k = std::max<Index>(0, std::min(k, tree.size() - 1));
  if (neighbors.k == 0) return neighbors;
  neighbors.sites.resize(tree.size() * neighbors.k);
  neighbors.distances.resize(tree.size() * neighbors.k);
  if (tree.n_columns() > kMostColumnsToWalk) {
    search_by_blocks(tree, std::max(scope, k + 1), neighbors, executor);
  } else {
    executor.for_each_range(length(tree.leaves()), 16, [&](Index begin, Index end, int) {
      search_by_walks(tree, begin, end, neighbors, executor);
    });
  }
  return neighbors;
}

}  // namespace inkspread
