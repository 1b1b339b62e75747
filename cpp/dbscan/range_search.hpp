// Which sites are within eps of which, a leaf at a time. Every bound is summed as a distance is, by
// steps that round monotonically, so that a box never contradicts its sites, even at exactly eps.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "base/gap.hpp"
#include "dbscan/leaf_set.hpp"
#include "dbscan/screen.hpp"
#include "neighbors/morton_tree.hpp"

namespace inkspread::dbscan {

using NodeId = KdTree::NodeId;

// The graph that joins sites at a squared distance of at most `limit`. Its edges are never stored.
struct Graph {
  Graph(const KdTree& sites, double squared_radius, Executor& executor)
      : tree(sites), limit(squared_radius) {
    if (tree.n_columns() > 8) screen.emplace(tree, limit, executor);
  }

  const KdTree& tree;
  double limit;
  std::optional<Screen> screen;
};

// kWidth is the number of columns, or 0 if that is known only at run time. One per thread.
template <int kWidth>
class RangeSearch {
 public:
  RangeSearch(const Graph& graph, Executor& executor)
      : graph_(graph), tree_(graph.tree), executor_(executor) {}

  INKSPREAD_INLINE const KdTree::Node& node(NodeId id) const { return tree_.nodes()[id]; }
  INKSPREAD_INLINE LeafSet all(NodeId leaf) const {
    return LeafSet::below(node(leaf).end - node(leaf).begin);
  }

  INKSPREAD_INLINE double squared_distance(Site first, Site second) const {
    return sum_of_squares([&](Index column) INKSPREAD_INLINE {
      return tree_.sites().column(column)[first] - tree_.sites().column(column)[second];
    });
  }

  // The least squared distance between two boxes.
  INKSPREAD_INLINE double squared_gap(NodeId first, NodeId second) const {
    const double* one = box(first);
    const double* other = box(second);
    return sum_of_squares([&](Index column) INKSPREAD_INLINE {
      const double nearest = std::min(std::max(other[column], one[column]), one[width() + column]);
      return gap_to(nearest, other[column], other[width() + column]);
    });
  }

  // Whether the boxes show that each site of one node is a neighbour of each site of the other.
  INKSPREAD_INLINE bool are_all_neighbors(NodeId first, NodeId second) const {
    const double* one = box(first);
    const double* other = box(second);
    return sum_of_squares([&](Index column) INKSPREAD_INLINE {
             return std::max(one[width() + column] - other[column],
                             other[width() + column] - one[column]);
           }) <= graph_.limit;
  }

  // Those `queries`, which are sites of `leaf`, that may have a neighbour in the other leaf.
  INKSPREAD_INLINE LeafSet approach(NodeId leaf, LeafSet queries, NodeId other) {
    // The box takes as long as screening a dozen queries.
    if (leaf != other && (!graph_.screen || queries.size() > 12))
      queries = queries & near_box(leaf, other);
    if constexpr (kWidth == 0) {
      if (graph_.screen) return screen(*graph_.screen, leaf, queries, other);
    }
    return queries;
  }

  // For a query that the last `approach` returned: the sites of the other leaf at a squared
  // distance of at most `bound`, which is no more than the limit.
  INKSPREAD_INLINE LeafSet neighbors(NodeId leaf, Site query, NodeId other, double bound) const {
    const Site site = node(leaf).begin + query;
    if constexpr (kWidth == 0) {
      if (LeafSet suspects = suspects_[query]; graph_.screen && suspects.size() <= 8) {
        LeafSet found;
        while (suspects) {
          const Site offset = suspects.pop();
          found |=
              LeafSet::only(offset, squared_distance(site, node(other).begin + offset) <= bound);
        }
        return found;
      }
    }
    const double* own = tree_.sites().column(0) + site;
    return select(other, bound,
                  [=, pitch = tree_.sites().pitch()](double value, Index column)
                      INKSPREAD_INLINE { return value - own[column * pitch]; });
  }

  // Walks the tree once for all `queries`, which are sites of `leaf`, from that leaf outwards.
  // wanted(node) gives the queries that look below a node, and visit(other, query) is called for
  // those that approach a leaf. Both may drop queries, and the walk ends with the last.
  template <class Wanted, class Visit>
  INKSPREAD_INLINE void walk(NodeId leaf, const LeafSet& queries, Wanted wanted, Visit visit) {
    pending_.assign(1, leaf);
    for (NodeId above = leaf; queries;) {
      if (pending_.empty()) {
        if (above == 0) return;
        push_if_near(KdTree::sibling(above), squared_gap(leaf, KdTree::sibling(above)));
        above = node(above).parent;
        continue;
      }
      const NodeId id = pending_.back();
      pending_.pop_back();
      stay_interruptible();
      const LeafSet asking = wanted(id);
      if (!asking) continue;
      const NodeId left = node(id).left;
      if (left == 0) {
        for (LeafSet near = approach(leaf, asking, id); near;) visit(id, near.pop());
        continue;
      }
      // With many columns the box of a leaf's sites reaches much that none of them does.
      if (kWidth == 0 && node(id).end - node(id).begin > 512 && !(near_box(leaf, id) & asking))
        continue;
      const double to_left = squared_gap(leaf, left);
      const double to_right = squared_gap(leaf, left + 1);
      const bool right_first = to_right < to_left;
      push_if_near(left + !right_first, std::max(to_left, to_right));
      push_if_near(left + right_first, std::min(to_left, to_right));
    }
  }

  // To be called once per pair of nodes.
  INKSPREAD_INLINE void stay_interruptible() {
    if (++n_steps_ % (kWidth != 0 ? 4096 : 32) == 0) executor_.checkpoint();
  }

 private:
  static constexpr Index kWord = 64;
  static constexpr std::array<std::uint64_t, kWord> kBits = [] {
    std::array<std::uint64_t, kWord> bits{};
    for (Index lane = 0; lane < kWord; ++lane) bits[lane] = std::uint64_t{1} << lane;
    return bits;
  }();

  INKSPREAD_INLINE Index width() const { return kWidth != 0 ? kWidth : tree_.n_columns(); }
  INKSPREAD_INLINE const double* box(NodeId id) const { return tree_.box(0) + id * width() * 2; }

  template <class Gap>
  INKSPREAD_INLINE double sum_of_squares(Gap gap) const {
    double sum = gap(0) * gap(0);
    for (Index column = 1; column < width(); ++column) sum += gap(column) * gap(column);
    return sum;
  }

  INKSPREAD_INLINE void push_if_near(NodeId id, double squared) {
    if (squared <= graph_.limit) pending_.push_back(id);
  }

  template <class Squared>
  INKSPREAD_INLINE static std::uint64_t bits_within(Index count, double bound, Squared squared) {
    std::uint64_t bits = 0;
    for (Index lane = 0; lane < Points::padded(count); ++lane)
      bits |= kBits[lane] & -static_cast<std::uint64_t>(squared(lane) <= bound);
    return bits;
  }

  // The sites of a leaf whose gap(value, column), squared and summed, is at most `bound`.
  template <class Gap>
  INKSPREAD_INLINE LeafSet select(NodeId leaf, double bound, Gap gap) const {
    const Index count = node(leaf).end - node(leaf).begin;
    const double* values = tree_.sites().column(0) + node(leaf).begin;
    const Index pitch = tree_.sites().pitch();
    const auto gap_at = [=](Index lane, Index column)
                            INKSPREAD_INLINE { return gap(values[column * pitch + lane], column); };
    LeafSet found;
    if constexpr (kWidth != 0) {
      static_assert(kMortonLeafSize <= kWord);
      found.low = bits_within(count, bound, [&](Index lane) INKSPREAD_INLINE {
        return sum_of_squares([&](Index column) INKSPREAD_INLINE { return gap_at(lane, column); });
      });
    } else {
      std::array<double, KdTree::kMaxLeafSize> sums{};
      const auto add = [&](Index first, Index n_columns) INKSPREAD_INLINE {
        for (Index lane = 0; lane < Points::padded(count); ++lane) {
          double sum = sums[lane];
          for (Index i = 0; i < n_columns; ++i)
            sum += gap_at(lane, first + i) * gap_at(lane, first + i);
          sums[lane] = sum;
        }
      };
      Index column = 0;
      for (; column + 4 <= width(); column += 4) add(column, 4);
      for (; column < width(); ++column) add(column, 1);
      found = {bits_within(std::min(count, kWord), bound,
                           [&](Index lane) INKSPREAD_INLINE { return sums[lane]; }),
               bits_within(count - kWord, bound,
                           [&](Index lane) INKSPREAD_INLINE { return sums[kWord + lane]; })};
    }
    return found & all(leaf);
  }

  // The sites of `leaf` that are within eps of a node's box.
  INKSPREAD_INLINE LeafSet near_box(NodeId leaf, NodeId id) const {
    const double* low = box(id);
    const double* high = low + width();
    return select(leaf, graph_.limit, [=](double value, Index column) INKSPREAD_INLINE {
      return gap_to(value, low[column], high[column]);
    });
  }

  // Notes the suspects of each query, and returns the queries that have any.
  INKSPREAD_INLINE LeafSet screen(const Screen& screen, NodeId leaf, LeafSet queries,
                                  NodeId other) {
    const Site first = node(leaf).begin;
    LeafSet kept;
    while (queries) {
      std::array<Site, Screen::kBatch> batch;
      for (Index i = 0; i < Screen::kBatch; ++i)
        batch[i] = queries ? first + queries.pop() : batch[0];
      const auto found = screen.suspects(other, batch);
      for (Index i = 0; i < Screen::kBatch; ++i) {
        suspects_[batch[i] - first] = found[i];
        kept |= LeafSet::only(batch[i] - first, bool{found[i]});
      }
    }
    return kept;
  }

  const Graph& graph_;
  const KdTree& tree_;
  Executor& executor_;
  // By query of the last `approach`, if the graph has a screen.
  std::array<LeafSet, kWidth != 0 ? 0 : KdTree::kMaxLeafSize> suspects_;
  std::vector<NodeId> pending_;
  Index n_steps_ = 0;
};

// Calls step(search, node) for the given nodes, `grain` to a task, on all threads and in vector
// code. `step` is a generic lambda marked INKSPREAD_INLINE.
template <class Step>
void search_from_each(const Buffer<NodeId>& nodes, Index grain, const Graph& graph,
                      Executor& executor, Step step) {
  executor.for_each_range(length(nodes), grain, [&](Index begin, Index end, int) {
    const auto run = [&](auto search) {
      vectorized([&]() INKSPREAD_INLINE {
        for (Index i = begin; i < end; ++i) step(search, nodes[i]);
      });
    };
    if (graph.tree.n_columns() == 2) return run(RangeSearch<2>(graph, executor));
    if (graph.tree.n_columns() == 3) return run(RangeSearch<3>(graph, executor));
    run(RangeSearch<0>(graph, executor));
  });
}

template <class Step>
void search_from_each_leaf(const Graph& graph, Executor& executor, Step step) {
  search_from_each(graph.tree.leaves(), graph.tree.n_columns() <= 3 ? 64 : 4, graph, executor,
                   step);
}

}  // namespace inkspread::dbscan
