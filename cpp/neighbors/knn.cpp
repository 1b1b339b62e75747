#include "neighbors/knn.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <vector>

#include "neighbors/walk.hpp"

namespace inkspread {
namespace {

using NodeId = KdTree::NodeId;
constexpr Index kMostColumnsToWalk = 3;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Keeps one site's list sorted in its final place. Distances are squared until `finish`.
class NearestSites {
 public:
  NearestSites(Neighbors& neighbors, Site self, double bound = kInfinity)
      : self_(self),
        k_(neighbors.k),
        sites_(&neighbors.sites[self * k_]),
        squared_(&neighbors.distances[self * k_]),
        bound_(bound) {}

  bool is_full() const { return count_ == k_; }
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
  double bound_;
};

void search_by_walks(const KdTree& tree, Index first_leaf, Index last_leaf, Neighbors& neighbors,
                     Executor& executor) {
  with_walker(tree, [&](auto& walker) INKSPREAD_INLINE {
    // A bound guessed from the last few sites spares most insertions. If it was too tight, the
    // list is not full and the walk is made again.
    constexpr double kSlack = 1.6;
    double typical = 0;
    for (Index position = first_leaf; position < last_leaf; ++position) {
      const NodeId leaf = tree.leaves()[position];
      for (Site site = tree.nodes()[leaf].begin; site < tree.nodes()[leaf].end; ++site) {
        tree.sites().read(site, walker.query());
        NearestSites nearest(neighbors, site, kSlack * typical);
        for (;; nearest = NearestSites(neighbors, site)) {
          walker.walk(leaf, nearest);
          if (nearest.is_full()) break;
        }
        typical = std::min(0.7 * typical + 0.3 * nearest.bound(), 2 * nearest.bound());
        nearest.finish();
      }
      executor.checkpoint();
    }
  });
}

// For many columns. All sites of one leaf walk the tree together, so that each box is tested in
// vector code and each leaf is scanned while it is in the cache. Where boxes prune nothing, this is
// blocked brute force.
class BlockSearch {
 public:
  BlockSearch(const KdTree& tree, NodeId leaf, Neighbors& neighbors)
      : tree_(tree), leaf_(leaf), first_(tree.nodes()[leaf].begin), center_(tree) {
    for (Site site = first_; site < tree.nodes()[leaf].end; ++site) {
      lists_.emplace_back(neighbors, site);
      tree.sites().read(site, walkers_.emplace_back(tree).query());
    }
    for (Index column = 0; column < tree.n_columns(); ++column) {
      center_.query()[column] =
          (tree.box(leaf)[column] + tree.box(leaf)[tree.n_columns() + column]) / 2;
    }
    bounds_.fill(kInfinity);
  }

  INKSPREAD_INLINE void run(Executor& executor) {
    // The leaf itself first, then the siblings of its ancestors, nearest first.
    std::vector<NodeId> pending{leaf_};
    for (NodeId id = leaf_; id != 0; id = tree_.nodes()[id].parent)
      pending.push_back(KdTree::sibling(id));
    std::reverse(pending.begin(), pending.end());
    for (Index step = 1; !pending.empty(); ++step) {
      if (step % 64 == 0) executor.checkpoint();
      const NodeId id = pending.back();
      pending.pop_back();
      const Index n_interested = find_interested(id);
      if (n_interested == 0) continue;
      if (const NodeId left = tree_.nodes()[id].left; left != 0) {
        const bool right_first =
            center_.squared_distance_to_box(left + 1) < center_.squared_distance_to_box(left);
        pending.push_back(left + !right_first);
        pending.push_back(left + right_first);
        continue;
      }
      for (Index i = 0; i < n_interested; ++i) {
        const Index query = interested_[i];
        walkers_[query].scan(id, lists_[query]);
        bounds_[query] = lists_[query].bound();
      }
    }
    for (NearestSites& list : lists_) list.finish();
  }

 private:
  // Lists the queries whose bound reaches the node's box, and returns their number.
  INKSPREAD_INLINE Index find_interested(NodeId id) {
    const Index count = length(lists_);
    std::array<double, KdTree::kMaxLeafSize> squared{};
    for (Index column = 0; column < tree_.n_columns(); ++column) {
      const double* values = tree_.sites().column(column) + first_;
      const double low = tree_.box(id)[column];
      const double high = tree_.box(id)[tree_.n_columns() + column];
      for (Index i = 0; i < Points::padded(count); ++i) {
        const double gap = values[i] - std::min(std::max(values[i], low), high);
        squared[i] += gap * gap;
      }
    }
    Index n_interested = 0;
    for (Index i = 0; i < count; ++i) {
      interested_[n_interested] = static_cast<Site>(i);
      n_interested += squared[i] <= bounds_[i];
    }
    return n_interested;
  }

  const KdTree& tree_;
  NodeId leaf_;
  Site first_;
  Walker<> center_;
  std::vector<NearestSites> lists_;
  std::vector<Walker<>> walkers_;
  std::array<double, KdTree::kMaxLeafSize> bounds_;
  std::array<Site, KdTree::kMaxLeafSize> interested_;
};

}  // namespace

Neighbors nearest_neighbors(const KdTree& tree, Index k, Executor& executor) {
  Neighbors neighbors;
  neighbors.k = std::max<Index>(0, std::min(k, tree.size() - 1));
  if (neighbors.k == 0) return neighbors;
  neighbors.sites.resize(tree.size() * neighbors.k);
  neighbors.distances.resize(tree.size() * neighbors.k);
  const Index n_leaves = length(tree.leaves());
  if (tree.n_columns() > kMostColumnsToWalk) {
    executor.for_each_task(n_leaves, [&](Index position, int) {
      BlockSearch search(tree, tree.leaves()[position], neighbors);
      vectorized([&]() INKSPREAD_INLINE { search.run(executor); });
    });
  } else {
    executor.for_each_range(n_leaves, 16, [&](Index begin, Index end, int) {
      search_by_walks(tree, begin, end, neighbors, executor);
    });
  }
  return neighbors;
}

}  // namespace inkspread
