#include "ualm/auto/fine_grid.hpp"

#include <cfloat>
#include <cmath>

#include "base/quantile.hpp"
#include "ualm/auto/survey.hpp"
#include "ualm/auto/units.hpp"
#include "ualm/cell_hash.hpp"

namespace inkspread::ualm {
namespace {

// The rows are taken to lie evenly inside each leaf of the sample's tree.
double expected_cells(const KdTree& tree, double rows_per_site, double width) {
  double total = 0;
  for (const KdTree::NodeId leaf : tree.leaves()) {
    const double count = tree.nodes()[leaf].end - tree.nodes()[leaf].begin;
    // A few points span less than the space that they were drawn from.
    const double widen = (count + 1) / std::max(count - 1, 1.0) / width;
    double cells = 1;
    for (Index axis = 0; axis < tree.n_columns(); ++axis) {
      cells *= std::max(tree.side(leaf, axis) * widen, 1.0);
    }
    const double rows = count * rows_per_site;
    total += count == 1 ? rows : -cells * std::expm1(-rows / std::min(cells, 1e100));
  }
  return total;
}

// The points that fall in a cell already taken.
Index count_collisions(const Points& points, double width) {
  const int dims = checked_dims(points.n_columns());
  CellHash cells(dims);
  cells.make_room(points.size());
  for (Index point = 0; point < points.size(); ++point) {
    Coord cell[kMaxDims];
    for (int axis = 0; axis < dims; ++axis) {
      cell[axis] = static_cast<Coord>(
          std::floor(std::clamp(points.column(axis)[point] / width, -1e15, 1e15)));
    }
    cells.add(cell, CellHash::hash(cell, dims), Tally{1, 0});
  }
  return points.size() - cells.size();
}

// Far finer than the rows lie in the densest parts, unless that makes too many cells.
double choose_width(const KdTree& tree, double n_distinct) {
  if (tree.size() < 2) return 1;
  const auto dims = static_cast<double>(tree.n_columns());
  std::vector<double> sides{1};
  for (const KdTree::NodeId leaf : tree.leaves()) {
    if (tree.longest_side(leaf) > 0) sides.push_back(tree.longest_side(leaf));
  }
  const double rows_per_site = n_distinct / static_cast<double>(tree.size());
  const double finest = std::max(
      quantile(sides, 0.05) / 1024 / std::pow(rows_per_site, 1 / std::min(dims, 2.0)), 1e-13);
  const auto width_for = [&](double budget) {
    if (n_distinct <= budget) return finest;
    budget += expected_cells(tree, rows_per_site, HUGE_VAL);
    double width = finest;
    while (expected_cells(tree, rows_per_site, width) > budget) width *= 1.2;
    return width;
  };
  // Time and memory follow the occupied cells. More axes need more of them to show any detail.
  const double most_cells = 0x1p22 / (dims + 2);
  const double usual_cells =
      std::clamp(n_distinct / 32, 0x1p16, 0x1p18) * std::pow(1.6, std::max(dims - 2, 0.0));
  const double width = width_for(std::min(usual_cells, most_cells));
  if (width == finest) return width;
  // Rows that stay together in far smaller cells are bunched more finely than the leaves show.
  // Very many bunches show only in the second step, once chance meetings have thinned out.
  for (const double wider : {width, width / 4}) {
    const Index n_close = count_collisions(tree.sites(), wider / 4);
    if (n_close >= 30 && (dims > 1 ? 8 : 2) * n_close > count_collisions(tree.sites(), wider)) {
      return width_for(most_cells);
    }
  }
  return width;
}

}  // namespace

FineGrid choose_fine_grid(const Rows& sample, bool cubic, Executor& executor) {
  const std::vector<Column> columns = describe_columns(sample, cubic, executor);
  FineGrid grid{{}, {}, {}, count_distinct(sample)};
  Buffer<Site> site_of_row;
  const KdTree tree(in_units(sample, sample.n_rows, columns), site_of_row, executor);
  const double shared_width = choose_width(tree, grid.n_distinct);
  for (const Column& column : columns) {
    double width = std::clamp(shared_width * column.unit, DBL_MIN, DBL_MAX / 0x1p60);
    // Cells that held now one and now two rounded values would show stripes.
    if (const double steps = width / column.step; !cubic && steps > 1.0 / 16 && steps < 1e6) {
      width = steps > 1 ? column.step * std::round(steps) : column.step / std::round(1 / steps);
    }
    // The median is off the cells' edges, and so are the values that share its step.
    const double margin = column.step > 0 ? std::min(column.step, width) : width;
    grid.origins.push_back(std::max(column.median - margin / 2, -DBL_MAX));
    grid.widths.push_back(width);
    grid.steps.push_back(cubic ? 0 : std::min(column.step / width, 1e15));
  }
  return grid;
}

}  // namespace inkspread::ualm
