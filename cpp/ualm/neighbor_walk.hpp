// Drops a kernel on many cells, and reports the cells of a tree that it covers.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "ualm/sieve.hpp"
#include "ualm/slab.hpp"
#include "ualm/tree_walk.hpp"

namespace inkspread::ualm {

class NeighborSearch {
 public:
  // With `ranks`, the trees are the same one, and a target needs only cells of a lower rank.
  NeighborSearch(const CellTree& targets, const CellTree& tree, const Kernel& kernel,
                 Executor& executor, const Label* ranks = nullptr)
      : targets_(targets), tree_(tree), kernel_(kernel), ranks_(ranks) {
    if (Sieve::suits(targets, tree, kernel)) {
      sieve_.emplace(targets, tree, kernel, ranks, executor);
      batches_.resize(executor.n_threads());
    } else if (Slab::suits(targets, tree, kernel)) {
      slab_.emplace(targets, tree, kernel, executor);
      slab_batches_.resize(executor.n_threads());
    }
  }

  // For the targets [begin, end), `collector` hears add(cell of the tree, ink) for each cell
  // covered, in any order, and then finish(target). Targets that cover nothing may be skipped.
  // `prune` is that of TreeWalk::follow.
  template <class Collector, class Prune>
  void run(Index begin, Index end, int worker, Collector& collector, const Prune& prune) {
    const auto on_line = [&](Index first, Index last, Cursors& lines) {
      search_lines(first, last, lines, collector);
    };
    const auto on_node = [&](int axis, Index node, Cursors& cursors) {
      prune(axis, node, cursors);
      if (slab_ && axis == 0) {
        const auto [first, last] = targets_.nodes_under(0, node, node + 1, 2);
        scan_plane(std::max(first, begin), std::min(last, end), cursors, slab_batches_[worker],
                   collector);
      }
      if (!sieve_) return;
      const Index* children = &targets_.starts(axis + 1)[node];
      const Index n_branches = children[1] - children[0];
      const auto [first, last] = targets_.nodes_under(axis, node, node + 1, tree_.last_axis());
      if (!sieve_->load(axis + 1, cursors, last - first, n_branches, batches_[worker])) return;
      cursors.clear();
      for (Index target = std::max(first, begin); target < std::min(last, end); ++target) {
        for (const auto [cell, ink] : sieve_->sift(target, batches_[worker])) {
          collector.add(cell, ink);
        }
        collector.finish(target);
      }
    };
    TreeWalk(tree_, kernel_).follow(targets_, begin, end, on_line, on_node);
  }

 private:
  // Uses up `planes`, unless the walk is cheaper for these targets.
  template <class Collector>
  void scan_plane(Index first, Index last, Cursors& planes, Slab::Batch& batch,
                  Collector& collector) const {
    if (!slab_ || planes.empty() || !slab_->load(first, last, planes, batch)) return;
    planes.clear();
    for (Index target = first; target < last; ++target) {
      if (ranks_ != nullptr && ranks_[target] == 0) continue;
      slab_->scan(target, batch, collector);
      collector.finish(target);
    }
  }

  template <class Collector>
  void search_lines(Index first, Index last, Cursors& lines, Collector& collector) const {
    const Coord* places = targets_.coords(targets_.last_axis()).data();
    const Coord* coords = tree_.coords(tree_.last_axis()).data();
    Coord next_in_reach = -kCoordLimit;
    for (Index target = first; target < last; ++target) {
      const Coord place = places[target];
      if (place < next_in_reach) continue;
      next_in_reach = kCoordLimit;
      for (Cursor& line : lines) {
        line.catch_up(coords, place);
        if (line.at == line.end) continue;
        const Coord reach = line.slice->reach;
        const std::int32_t* ink = kernel_.entries(*line.slice);
        next_in_reach = std::min(next_in_reach, coords[line.at] - reach);
        for (Index cell = line.at; cell < line.end && coords[cell] <= place + reach; ++cell) {
          collector.add(cell, ink[std::abs(coords[cell] - place)]);
        }
      }
      collector.finish(target);
    }
  }

  const CellTree& targets_;
  const CellTree& tree_;
  const Kernel& kernel_;
  const Label* ranks_;
  std::optional<Sieve> sieve_;
  std::vector<Sieve::Batch> batches_;  // by worker
  std::optional<Slab> slab_;
  std::vector<Slab::Batch> slab_batches_;  // by worker
};

// Searches around all `targets`. Each task gets a copy of `collector`.
template <class Collector>
void collect_neighbors(const CellTree& targets, const CellTree& tree, const Kernel& kernel,
                       const Collector& collector, Executor& executor) {
  NeighborSearch search(targets, tree, kernel, executor);
  const Index grain = walk_grain(tree, kernel);
  executor.for_each_range(targets.size(), grain, [&](Index begin, Index end, int worker) {
    Collector own = collector;
    search.run(begin, end, worker, own, [](int, Index, Cursors&) {});
  });
}

// Calls use(target, cell) where places[target] equals coords[cell], for targets in [first, last)
// and cells in [cell, end). Both rise.
template <class Use>
void match_on_line(const Coord* places, Index first, Index last, const Coord* coords, Index cell,
                   Index end, Use&& use) {
  for (Index target = first; target < last && cell < end; ++target) {
    // Inside a cluster no cell is missing, so the distance says where to look.
    const Coord ahead = places[target] - coords[cell];
    if (ahead < 0) continue;
    if (ahead < end - cell && coords[cell + ahead] == places[target]) {
      cell += ahead;
    } else {
      cell = first_at_least(coords, cell, end, places[target]);
      if (cell == end || coords[cell] != places[target]) continue;
    }
    use(target, cell);
  }
}

// The value in `tree` of each cell of `targets`, or `missing`.
template <class Value>
Buffer<Value> look_up(const CellTree& targets, const CellTree& tree, const Buffer<Value>& values,
                      Value missing, Executor& executor) {
  const Kernel point = Kernel::adjacent(tree.dims(), 0);
  const Coord* places = targets.coords(targets.last_axis()).data();
  const Coord* coords = tree.coords(tree.last_axis()).data();
  Buffer<Value> found(targets.size());
  executor.for_each_range(
      targets.size(), walk_grain(tree, point), [&](Index begin, Index end, int) {
        std::fill(found.begin() + begin, found.begin() + end, missing);
        TreeWalk(tree, point)
            .follow(targets, begin, end, [&](Index first, Index last, Cursors& lines) {
              match_on_line(places, first, last, coords, lines[0].at, lines[0].end,
                            [&](Index target, Index cell) { found[target] = values[cell]; });
            });
      });
  return found;
}

}  // namespace inkspread::ualm
