// The one nearest site to a point.
#pragma once

#include "neighbors/walk.hpp"

namespace inkspread {

struct Nearest {
  Site site;  // -1 if none is within the bound
  double squared;
};

// The nearest site to walker.query() within the squared distance `bound`, leaving out the sites
// and nodes that the two predicates exclude. Ties go to the earlier site. A box is passed over if
// its squared distance times `haste` exceeds the best so far.
template <class AnyWalker, class ExcludesSite, class ExcludesNode>
INKSPREAD_INLINE inline Nearest find_nearest(const KdTree& tree, AnyWalker& walker, double bound,
                                             ExcludesSite excludes_site, ExcludesNode excludes_node,
                                             double haste = 0) {
  struct Collector {
    ExcludesSite excludes;
    ExcludesNode excludes_whole;
    const AnyWalker& walker;
    double haste;
    Nearest best;

    INKSPREAD_INLINE bool skips(KdTree::NodeId node) const {
      return excludes_whole(node) ||
             (haste > 0 && haste * walker.squared_distance_to_box(node) > best.squared);
    }
    double bound() const { return best.squared; }
    INKSPREAD_INLINE void offer(Site site, double squared) {
      const bool is_better =
          squared < best.squared || (squared == best.squared && site < best.site);
      if (is_better && !excludes(site)) best = {site, squared};
    }
  } collector{excludes_site, excludes_node, walker, haste, {-1, bound}};
  walker.walk(tree.leaf_near(walker.query()), collector);
  return collector.best;
}

// Calls use(i, nearest) on all threads for each i below `count`, where read(i, out) writes point i.
// In many columns a box is far nearer than its sites, so there the search is approximate.
template <class Read, class Use>
void for_each_nearest(const KdTree& tree, Index count, Executor& executor, Read read, Use use) {
  const auto never = [](Index) { return false; };
  const double haste = tree.n_columns() > 8 ? 4 : 0;
  const Index grain = tree.n_columns() <= 3 ? 2048 : 128;
  executor.for_each_range(count, grain, [&](Index begin, Index end, int) {
    with_walker(tree, [&](auto& walker) INKSPREAD_INLINE {
      for (Index i = begin; i < end; ++i) {
        read(i, walker.query());
        use(i, find_nearest(tree, walker, kInfinity, never, never, haste));
      }
    });
  });
}

}  // namespace inkspread
