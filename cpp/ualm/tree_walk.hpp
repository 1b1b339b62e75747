// Finds the cells of a tree that a kernel covers, for many places in lexicographic order.
// Spreading, labelling, step 6 and every look-up are built on this one walk.
#pragma once

#include <algorithm>
#include <vector>

#include "ualm/cell_tree.hpp"
#include "ualm/kernel.hpp"

namespace inkspread::ualm {

// Like std::lower_bound, for an answer that is seldom more than a few steps from `at`.
inline Index first_at_least(const Coord* coords, Index at, Index end, Coord wanted) {
  for (int steps = 0; at < end && coords[at] < wanted; ++at) {
    if (++steps == 8) return std::lower_bound(coords + at, coords + end, wanted) - coords;
  }
  return at;
}

// Siblings [at, end) of the tree, and the kernel's slice that lies over them.
struct Cursor {
  Index at;
  Index end;
  Index parent;
  const Kernel::Slice* slice;

  // Moves on to the first sibling that the slice reaches from `place` or from a later one.
  void catch_up(const Coord* coords, Coord place) {
    at = first_at_least(coords, at, end, place - slice->reach);
  }
};

using Cursors = std::vector<Cursor>;

// A cell that a drop covers.
struct Neighbor {
  CellId cell;
  int ink;
};

class TreeWalk {
 public:
  TreeWalk(const CellTree& tree, const Kernel& kernel)
      : tree_(tree), kernel_(kernel), cursors_(tree.dims()) {
    if (kernel.dims() != tree.dims()) throw std::invalid_argument("the dimensions differ");
    cursors_[0].push_back({0, length(tree.coords(0)), 0, kernel.slices().data()});
  }

  // The siblings on `axis` that are within reach of the coordinates fixed so far.
  Cursors& cursors(int axis) { return cursors_[axis]; }

  // Fixes the coordinate on `axis`, which must rise until an earlier axis changes. Returns whether
  // anything is still within reach.
  bool descend(int axis, Coord place) {
    const Coord* coords = tree_.coords(axis).data();
    const Index* starts = tree_.starts(axis + 1).data();
    const Kernel::Slice* slices = kernel_.slices().data();
    Cursors& children = cursors_[axis + 1];
    children.clear();
    for (Cursor& cursor : cursors_[axis]) {
      cursor.catch_up(coords, place);
      const std::int32_t* next = kernel_.entries(*cursor.slice);
      const Coord last = place + cursor.slice->reach;
      for (Index node = cursor.at, end = cursor.end; node < end && coords[node] <= last; ++node) {
        children.push_back(
            {starts[node], starts[node + 1], node, slices + next[std::abs(coords[node] - place)]});
      }
    }
    return !children.empty();
  }

  // Calls use(first, last, lines) for the cells [begin, end) of `targets`, line by line, where
  // `lines` are the cursors on the last axis. Lines with nothing in reach are skipped.
  template <class Use>
  void follow(const CellTree& targets, Index begin, Index end, Use&& use) {
    follow(targets, begin, end, use, [](int, Index, Cursors&) {});
  }

  // prune(axis, node of `targets`, cursors) may drop cursors that are of no use under that node.
  template <class Use, class Prune>
  void follow(const CellTree& targets, Index begin, Index end, Use&& use, const Prune& prune) {
    if (targets.dims() != tree_.dims()) throw std::invalid_argument("the dimensions differ");
    Index first = begin;
    Index last = end - 1;
    for (int axis = targets.last_axis(); axis >= 0; --axis) {
      limits_[axis] = {first, last + 1};
      first = targets.parent(axis, first);
      last = targets.parent(axis, last);
    }
    follow_children(targets, 0, 0, use, prune);
  }

 private:
  struct Span {
    Index begin;
    Index end;
  };

  template <class Use, class Prune>
  void follow_children(const CellTree& targets, int axis, Index parent, Use& use,
                       const Prune& prune) {
    const Index begin = std::max(targets.starts(axis)[parent], limits_[axis].begin);
    const Index end = std::min(targets.starts(axis)[parent + 1], limits_[axis].end);
    if (axis == targets.last_axis()) return use(begin, end, cursors_[axis]);
    for (Index node = begin; node < end; ++node) {
      descend(axis, targets.coords(axis)[node]);
      prune(axis, node, cursors_[axis + 1]);
      if (!cursors_[axis + 1].empty()) follow_children(targets, axis + 1, node, use, prune);
    }
  }

  const CellTree& tree_;
  const Kernel& kernel_;
  std::vector<Cursors> cursors_;
  Span limits_[kMaxDims] = {};
};

// Target cells per task: enough to hide a task's cost, few enough for a prompt Ctrl-C.
inline Index walk_grain(const CellTree& tree, const Kernel& kernel) {
  const double per_cell = std::min(kernel.n_cells(), static_cast<double>(tree.size()) + 1);
  // With more axes, less of a kernel is occupied, but even a small one takes many cursors.
  const double dims = tree.dims();
  return static_cast<Index>(std::clamp(0x1p18 * dims / per_cell, 4.0, 0x1p16 / (dims * dims)));
}

}  // namespace inkspread::ualm
