// The ink on given cells, without spreading it over the grid.
#include <algorithm>
#include <numeric>
#include <utility>

#include "ualm/line_spreader.hpp"
#include "ualm/neighbor_walk.hpp"
#include "ualm/spread.hpp"

namespace inkspread::ualm {
namespace {

struct Adder {
  const double* weights;
  double* ink;
  double sum = 0;

  void add(Index cell, int drop) { sum += weights[cell] * drop; }
  void finish(Index target) { ink[target] = std::exchange(sum, 0); }
};

// With a small drop and targets all over the grid, inking their whole lines is the quicker way.
bool suits_whole_lines(const CellTree& targets, const Field& weights, const Kernel& kernel) {
  return targets.dims() <= 3 && kernel.peak() <= 9 && targets.size() > weights.cells.size() / 4 &&
         !Slab::suits(targets, weights.cells, kernel);
}

void ink_whole_lines(const CellTree& targets, const Field& weights, const Kernel& kernel,
                     double* ink, Executor& executor) {
  const Coord* const places = targets.coords(targets.last_axis()).data();
  const KernelRows rows(kernel);
  executor.for_each_range(
      targets.size(), walk_grain(weights.cells, kernel), [&](Index begin, Index end, int) {
        LineSpreader spreader(weights, rows, 0, executor);
        const auto ink_line = [&](Index first, Index last, Cursors& lines) {
          spreader.spread(lines, places[first], places[last - 1]);
          match_on_line(places, first, last, spreader.places(), 0, spreader.n_found(),
                        [&](Index target, Index found) { ink[target] = spreader.ink()[found]; });
        };
        TreeWalk(weights.cells, kernel).follow(targets, begin, end, ink_line);
      });
}

}  // namespace

Buffer<double> ink_at(const CellTree& targets, const Field& weights, const Kernel& kernel,
                      Executor& executor) {
  Buffer<double> ink(targets.size(), 0.0);
  if (weights.values.empty()) return ink;
  if (suits_whole_lines(targets, weights, kernel)) {
    ink_whole_lines(targets, weights, kernel, ink.data(), executor);
  } else {
    collect_neighbors(targets, weights.cells, kernel, Adder{weights.values.data(), ink.data()},
                      executor);
  }
  return ink;
}

Buffer<double> ink_at(const CellTree& targets, const Field& weights, const Kernel& kernel,
                      const std::vector<Kernel>& narrower, Executor& executor) {
  if (narrower.empty() || weights.values.empty()) return ink_at(targets, weights, kernel, executor);
  constexpr double kEnoughCells = 16;
  Buffer<double> sorted = weights.values;
  const auto middle = sorted.begin() + length(sorted) / 2;
  std::nth_element(sorted.begin(), middle, sorted.end());

  Buffer<double> ink(targets.size());
  Buffer<CellId> open(targets.size());
  std::iota(open.begin(), open.end(), 0);
  for (Index step = 0; step <= length(narrower) && !open.empty(); ++step) {
    const Kernel& drop = step < length(narrower) ? narrower[step] : kernel;
    const Buffer<double> found = ink_at(targets.subset(open, executor), weights, drop, executor);
    const double scale = kernel.moment(1) / drop.moment(1);
    const double enough = kEnoughCells * *middle * drop.moment(1) / drop.moment(0);
    for (Index i = 0; i < length(open); ++i) ink[open[i]] = scale * found[i];
    const auto is_faint = [&](CellId i) { return found[i] < enough; };
    open = values_at(open, select_cells(length(open), is_faint, executor), executor);
  }
  return ink;
}

Field ink_on_occupied(const Field& weights, const Kernel& kernel, Executor& executor) {
  Buffer<double> ink = ink_at(weights.cells, weights, kernel, executor);
  return {weights.cells.copy(executor), std::move(ink)};
}

}  // namespace inkspread::ualm
