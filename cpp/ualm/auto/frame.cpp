#include "ualm/auto/frame.hpp"

#include <algorithm>
#include <cfloat>

#include "ualm/auto/columns.hpp"
#include "ualm/auto/pieces.hpp"
#include "ualm/auto/place_labels.hpp"
#include "ualm/auto/quantile.hpp"
#include "ualm/auto/survey.hpp"
#include "ualm/cell_hash.hpp"
#include "ualm/quantize.hpp"

namespace inkspread::ualm {
namespace {

// Keeps the arithmetic on far rows finite.
constexpr double kFarthest = 1e15;

Pieces in_units(const Rows& sample, const std::vector<Column>& columns,
                const std::vector<double>& units) {
  Pieces pieces(checked_dims(sample.n_columns), sample.n_rows);
  for (Index row = 0; row < sample.n_rows; ++row) {
    for (int axis = 0; axis < pieces.dims(); ++axis) {
      const double offset = (sample.at(row, axis) - columns[axis].median) / units[axis];
      pieces.position(row)[axis] = std::clamp(offset, -kFarthest, kFarthest);
    }
    pieces.describe(row, 1, row);
  }
  return pieces;
}

// The rows are taken to lie evenly inside each of the sample's small boxes.
double expected_cells(const std::vector<Pieces::Box>& boxes, int dims, double rows_per_piece,
                      double width) {
  double total = 0;
  for (const Pieces::Box& box : boxes) {
    // A few points span less than the space that they were drawn from.
    const double widen = (box.weight + 1) / std::max(box.weight - 1, 1.0) / width;
    double cells = 1;
    for (int axis = 0; axis < dims; ++axis) cells *= std::max(box.side(axis) * widen, 1.0);
    const double rows = box.weight * rows_per_piece;
    total += box.weight == 1 ? rows : -cells * std::expm1(-rows / cells);
  }
  return total;
}

// The pieces that fall in a cell already taken.
Index count_collisions(const Pieces& pieces, double width) {
  CellHash cells(pieces.dims());
  cells.make_room(pieces.size());
  for (Index piece = 0; piece < pieces.size(); ++piece) {
    Coord cell[kMaxDims];
    for (int axis = 0; axis < pieces.dims(); ++axis) {
      const double position =
          std::clamp(pieces.position(piece)[axis] / width, -kFarthest, kFarthest);
      cell[axis] = static_cast<Coord>(std::floor(position));
    }
    cells.add(cell, CellHash::hash(cell, pieces.dims()), Tally{1, 0});
  }
  return pieces.size() - cells.size();
}

// Far finer than the rows lie in the densest parts, unless that makes too many cells.
double choose_width(Pieces pieces, double n_distinct) {
  if (pieces.size() < 2) return 1;
  const int dims = pieces.dims();
  std::vector<Pieces::Box> boxes;
  pieces.divide(pieces.enclose(0, pieces.size()), 16,
                [&](const Pieces::Box& box) { boxes.push_back(box); });
  std::vector<double> sides{12};
  for (const Pieces::Box& box : boxes) {
    if (!box.is_point()) sides.push_back(box.side(box.longest_axis));
  }
  const double rows_per_piece = n_distinct / static_cast<double>(pieces.size());
  const double finest = std::max(quantile(sides, 0.05) / 256 / std::sqrt(rows_per_piece), 1e-12);
  const auto width_for = [&](double budget) {
    if (n_distinct <= budget) return finest;
    budget += expected_cells(boxes, dims, rows_per_piece, HUGE_VAL);
    double width = finest;
    while (expected_cells(boxes, dims, rows_per_piece, width) > budget) width *= 1.2;
    return width;
  };
  // Time and memory follow the occupied cells. More axes need more of them to show any detail.
  const double most_cells = 0x1p23 / (dims + 2);
  const double usual_cells =
      std::clamp(n_distinct / 32, 0x1p16, 0x1p18) * std::pow(1.6, std::max(dims - 2, 0));
  const double width = width_for(std::min(usual_cells, most_cells));
  if (width == finest) return width;
  // Rows that stay together in far smaller cells are bunched more finely than the boxes show.
  // Very many bunches show only in the second step, once chance meetings have thinned out.
  for (const double wider : {width, width / 4}) {
    const Index n_close = count_collisions(pieces, wider / 4);
    if (n_close >= 30 && 2 * n_close > count_collisions(pieces, wider))
      return width_for(most_cells);
  }
  return width;
}

Frame frame_in_units(const Rows& sample, const std::vector<Column>& columns,
                     const std::vector<double>& units, double n_distinct) {
  double width = choose_width(in_units(sample, columns, units), n_distinct);
  // Many rows in a sliver of a cell could not be spread evenly over a rounded column's step.
  for (Index axis = 0; axis < length(columns) && n_distinct > 20'000; ++axis) {
    width = std::max(width, columns[axis].step / units[axis] / 8);
  }
  Frame frame;
  frame.n_distinct = n_distinct;
  for (Index axis = 0; axis < length(columns); ++axis) {
    const double step = columns[axis].step;
    double axis_width = std::clamp(width * units[axis], DBL_MIN, DBL_MAX / 0x1p60);
    // Cells that held now one and now two rounded values would show stripes.
    if (step > 0 && axis_width > step / 1.5)
      axis_width = step * std::floor(axis_width / step + 0.5);
    frame.origins.push_back(columns[axis].median - (step > 0 ? std::min(step, axis_width) / 2 : 0));
    frame.widths.push_back(axis_width);
    frame.steps.push_back(step / axis_width);
  }
  return frame;
}

Index count_clusters(const Rows& sample, const std::vector<Column>& columns,
                     const std::vector<double>& units, Executor& executor) {
  const Frame frame = frame_in_units(sample, columns, units, static_cast<double>(sample.n_rows));
  const Grid grid = make_grid(frame.origins, frame.widths, std::vector<Coord>(columns.size(), 0));
  const Counts counts = quantize({sample, nullptr, {}, {}}, grid, nullptr, executor).counts;
  const Landscape landscape(gather_patches(counts, frame, executor), executor);
  const Buffer<Label> labels = group_places(landscape, fitted_border_scorer(), 0, executor);
  return *std::max_element(labels.begin(), labels.end()) + 1;
}

// A long row of clusters looks like a column in another unit, and would blur if that were undone.
bool is_a_row_of_clusters(const Rows& sample, const std::vector<Column>& columns,
                          Executor& executor) {
  if (sample.n_rows < 500 || sample.n_columns > 4) return false;
  const Index as_given = count_clusters(sample, columns, shared_units(columns), executor);
  return as_given >= 5 &&
         4 * as_given > 5 * count_clusters(sample, columns, own_units(columns), executor);
}

}  // namespace

Frame choose_frame(const Rows& sample, bool cubic, Executor& executor) {
  std::vector<Column> columns;
  for (int axis = 0; axis < checked_dims(sample.n_columns); ++axis) {
    columns.push_back(describe_column(sample, axis, executor));
    if (cubic) columns.back().step = 0;
  }
  const bool shared =
      cubic || seem_to_share_a_unit(columns) || is_a_row_of_clusters(sample, columns, executor);
  return frame_in_units(sample, columns, shared ? shared_units(columns) : own_units(columns),
                        count_distinct(sample));
}

}  // namespace inkspread::ualm
