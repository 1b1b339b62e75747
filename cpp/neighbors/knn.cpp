#include "neighbors/knn.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "neighbors/walk.hpp"

namespace inkspread {
namespace {

using NodeId = KdTree::NodeId;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Keeps one site's list sorted in its final place. Distances are squared until `finish`.
class NearestSites {
 public:
  NearestSites(Neighbors& neighbors, Site self)
      : self_(self),
        k_(neighbors.k),
        sites_(&neighbors.sites[self * k_]),
        squared_(&neighbors.distances[self * k_]) {}

  double bound() const { return bound_; }
  static bool skips(NodeId /*node*/) { return false; }

  INKSPREAD_INLINE void offer(Site site, double squared) {
    if (site == self_) return;
    const auto precedes = [&](Index place) INKSPREAD_INLINE {
      return squared <= squared_[place] && (squared < squared_[place] || site < sites_[place]);
    };
    if (count_ == k_ && !precedes(k_ - 1)) return;
    Index place = count_ < k_ ? count_++ : k_ - 1;
    for (; place > 0 && precedes(place - 1); --place) {
      squared_[place] = squared_[place - 1];
      sites_[place] = sites_[place - 1];
    }
    squared_[place] = squared;
    sites_[place] = site;
    if (count_ == k_) bound_ = squared_[k_ - 1];
  }

  INKSPREAD_INLINE void finish() {
    for (Index i = 0; i < k_; ++i) squared_[i] = std::sqrt(squared_[i]);
  }

 private:
  Site self_;
  Index k_;
  Site* sites_;
  double* squared_;
  Index count_ = 0;
  double bound_ = kInfinity;
};

void search_by_walks(const KdTree& tree, Index first_leaf, Index last_leaf, Neighbors& neighbors,
                     Executor& executor) {
  with_walker(tree, [&](auto& walker) INKSPREAD_INLINE {
    for (Index position = first_leaf; position < last_leaf; ++position) {
      const NodeId leaf = tree.leaves()[position];
      for (Site site = tree.nodes()[leaf].begin; site < tree.nodes()[leaf].end; ++site) {
        NearestSites nearest(neighbors, site);
        tree.sites().read(site, walker.query());
        walker.walk(leaf, nearest);
        nearest.finish();
      }
      executor.checkpoint();
    }
  });
}

// Brute force: all queries of one leaf meet each other leaf while that is in the cache. Leaves that
// are close in tree order come first, as they tighten the bounds soonest.
void search_by_blocks(const KdTree& tree, Index position, Neighbors& neighbors,
                      Executor& executor) {
  const KdTree::Node own = tree.nodes()[tree.leaves()[position]];
  std::vector<NearestSites> lists;
  std::vector<Walker<>> walkers;
  for (Site site = own.begin; site < own.end; ++site) {
    lists.emplace_back(neighbors, site);
    tree.sites().read(site, walkers.emplace_back(tree).query());
  }
  const Index n_leaves = length(tree.leaves());
  for (Index step = 0; step < 2 * n_leaves; ++step) {
    const Index other = position + (step % 2 == 0 ? step / 2 : -(step + 1) / 2);
    if (other < 0 || other >= n_leaves) continue;
    vectorized([&]() INKSPREAD_INLINE {
      for (Index i = 0; i < length(lists); ++i) walkers[i].scan(tree.leaves()[other], lists[i]);
    });
    executor.checkpoint();
  }
  for (NearestSites& list : lists) list.finish();
}

// Tries a few walks. How much they prune depends on the data's own dimension, not on its columns.
bool blocks_are_faster(const KdTree& tree, Neighbors& neighbors, Executor& executor) {
  constexpr Index kProbes = 16;
  constexpr Index kAlwaysPruned = 8;
  if (tree.n_columns() <= kAlwaysPruned) return false;
  struct Probe : NearestSites {
    using NearestSites::NearestSites;
    bool skips(NodeId /*node*/) {
      ++n_visited;
      return false;
    }
    Index n_visited = 0;
  };
  Walker<> walker(tree);
  Index n_visited = 0;
  for (Index i = 0; i < kProbes; ++i) {
    const auto site = static_cast<Site>(tree.size() * (2 * i + 1) / (2 * kProbes));
    Probe probe(neighbors, site);
    tree.sites().read(site, walker.query());
    walker.walk(tree.leaf_of(site), probe);
    n_visited += probe.n_visited;
    executor.checkpoint();
  }
  return 2 * n_visited > kProbes * length(tree.nodes());
}

}  // namespace

Neighbors nearest_neighbors(const KdTree& tree, Index k, Executor& executor) {
  Neighbors neighbors;
  neighbors.k = std::max<Index>(0, std::min(k, tree.size() - 1));
  if (neighbors.k == 0) return neighbors;
  neighbors.sites.resize(tree.size() * neighbors.k);
  neighbors.distances.resize(tree.size() * neighbors.k);
  const Index n_leaves = length(tree.leaves());
  if (blocks_are_faster(tree, neighbors, executor)) {
    executor.for_each_task(
        n_leaves, [&](Index leaf, int) { search_by_blocks(tree, leaf, neighbors, executor); });
  } else {
    const Index grain = ceil_div(48, tree.n_columns());
    executor.for_each_range(n_leaves, grain, [&](Index begin, Index end, int) {
      search_by_walks(tree, begin, end, neighbors, executor);
    });
  }
  return neighbors;
}

}  // namespace inkspread
