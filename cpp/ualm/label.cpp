// Union-find over runs, the stretches of consecutive cells along the last axis. A task unites the
// runs that start among its own cells and leaves pairs that reach further back for afterwards, so
// no two threads touch one set.
#include "ualm/label.hpp"

#include <utility>

#include "base/union_find.hpp"
#include "ualm/corners.hpp"
#include "ualm/tree_walk.hpp"

namespace inkspread::ualm {
namespace {

struct Runs {
  Buffer<CellId> of_cell;
  Buffer<CellId> starts;  // each run's first cell, and at last the cell count

  Runs(const CellTree& tree, Executor& executor) : of_cell(tree.size()) {
    const Coord* const coords = tree.coords(tree.last_axis()).data();
    const Index* const lines = tree.starts(tree.last_axis()).data();
    // First each range numbers the runs that start in it, from 1.
    const std::vector<Index> firsts =
        executor.result_starts(tree.size(), kCellGrain, [&](Index begin, Index end) {
          Index next_line = tree.parent(tree.last_axis(), begin);
          next_line += lines[next_line] < begin;
          CellId count = 0;
          for (Index cell = begin; cell < end; ++cell) {
            const bool starts_line = cell == lines[next_line];
            next_line += starts_line;
            count += starts_line | (coords[cell] != coords[std::max(cell - 1, Index{0})] + 1);
            of_cell[cell] = count;
          }
          return count;
        });
    starts.resize(firsts.back() + 1);
    starts.back() = static_cast<CellId>(tree.size());
    executor.for_each_range(tree.size(), kCellGrain, [&](Index begin, Index end, int) {
      const auto before = static_cast<CellId>(firsts[begin / kCellGrain] - 1);
      for (auto cell = static_cast<CellId>(end - 1); cell >= begin; --cell) {
        of_cell[cell] += before;
        if (of_cell[cell] != before) starts[of_cell[cell]] = cell;
      }
    });
  }

  Index size() const { return length(starts) - 1; }
  // The first run that starts at or after `cell`.
  CellId first_from(Index cell) const { return cell == 0 ? 0 : of_cell[cell - 1] + 1; }
};

UnionFind<CellId> unite_touching_runs(const CellTree& tree, const Runs& runs, const Kernel& touch,
                                      Executor& executor) {
  const Coord* coords = tree.coords(tree.last_axis()).data();
  const auto first_place = [&](CellId run) { return coords[runs.starts[run]]; };
  const auto last_place = [&](CellId run) { return coords[runs.starts[run + 1] - 1]; };

  UnionFind<CellId> sets(runs.size());
  const Index grain = 2 * walk_grain(tree, touch);
  std::vector<std::vector<std::pair<CellId, CellId>>> postponed(ceil_div(tree.size(), grain));
  executor.for_each_range(tree.size(), grain, [&](Index begin, Index end, int) {
    const CellId first_own = runs.first_from(begin);
    auto& pairs = postponed[begin / grain];
    const auto unite = [&](Index from, Index to, const Cursors& lines) {
      const CellId runs_end = runs.first_from(to);
      for (const Cursor& line : lines) {
        const Coord reach = line.slice->reach;
        const CellId others_end = runs.first_from(line.end);
        CellId run = runs.first_from(from);
        for (CellId other = runs.of_cell[line.at]; run < runs_end && other < others_end;) {
          if (first_place(run) <= last_place(other) + reach &&
              first_place(other) <= last_place(run) + reach) {
            if (other >= first_own) {
              sets.unite(run, other);
            } else {
              pairs.emplace_back(run, other);
            }
          }
          ++(last_place(run) < last_place(other) ? run : other);
        }
      }
    };
    // Later lines find this one in their turn.
    const auto keep_earlier = [&](int axis, Index node, Cursors& cursors) {
      const Index last_wanted = node - (axis + 1 == tree.last_axis());
      while (!cursors.empty() && cursors.back().parent > last_wanted) cursors.pop_back();
    };
    if (tree.dims() > 1) TreeWalk(tree, touch).follow(tree, begin, end, unite, keep_earlier);
  });
  for (const auto& pairs : postponed) {
    executor.checkpoint();
    for (const auto& [run, other] : pairs) sets.unite(run, other);
  }
  return sets;
}

Buffer<Label> label_by_runs(const CellTree& tree, const Kernel& touch, Executor& executor) {
  const Runs runs(tree, executor);
  UnionFind<CellId> sets = unite_touching_runs(tree, runs, touch, executor);
  Buffer<Label> of_run(runs.size());
  Label count = 0;
  for (CellId run = 0; run < runs.size(); ++run) {
    if (run % kCellGrain == 0) executor.checkpoint();
    const CellId root = sets.find(run);
    of_run[run] = root == run ? count++ : of_run[root];
  }
  return values_at(of_run, runs.of_cell, executor);
}

}  // namespace

void Regions::validate() const {
  for (const Label region : of_cell) {
    if (region < kBackground || region >= length(of_cell)) {
      throw std::invalid_argument("a region's number is out of range");
    }
  }
}

Regions label_components(std::shared_ptr<const Field> ink, Connectivity connectivity,
                         Executor& executor) {
  executor.stage("labelling cells");
  const int dims = ink->cells.dims();
  // In many dimensions the near neighbours come first: the larger the regions that they make,
  // the fewer cells have to search the far corners.
  const int wanted = connectivity == Connectivity::kFull ? dims : 1;
  int reached = dims <= 3 ? wanted : 1;
  Buffer<Label> regions = label_by_runs(ink->cells, Kernel::adjacent(dims, reached), executor);
  while (reached < wanted) {
    reached = reached == 1 && dims > 5 ? 2 : wanted;
    join_at_corners(ink->cells, Kernel::adjacent(dims, reached), regions, executor);
  }
  return {std::move(ink), std::move(regions)};
}

Regions label_within_reach(std::shared_ptr<const Field> ink, const Kernel& kernel,
                           Executor& executor) {
  // A drop of radius 2 or more reaches these near cells, which are cheap to join first.
  const bool is_wide = kernel.peak() >= 3;
  const bool has_few_axes = ink->cells.dims() <= 3;
  const Connectivity near = is_wide && has_few_axes ? Connectivity::kFull : Connectivity::kFace;
  Regions regions = label_components(std::move(ink), near, executor);
  const CellTree& cells = regions.ink->cells;
  if (is_wide && !has_few_axes)
    join_at_corners(cells, Kernel::adjacent(cells.dims(), 2), regions.of_cell, executor);
  join_at_corners(cells, kernel, regions.of_cell, executor);
  return regions;
}

}  // namespace inkspread::ualm
