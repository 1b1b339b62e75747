#include "ualm/auto/frame.hpp"

#include <algorithm>
#include <cfloat>

#include "base/radix_sort.hpp"
#include "ualm/auto/pieces.hpp"
#include "ualm/auto/quantile.hpp"
#include "ualm/auto/survey.hpp"

namespace inkspread::ualm {
namespace {

// Columns whose scales differ by less than this are taken to share a unit.
constexpr double kSameUnit = 3;
// Keeps the arithmetic on far rows finite.
constexpr double kFarthest = 1e15;

struct Column {
  double median = 0;
  double scale = 0;  // 0 if constant
  double step = 0;   // 0 unless rounded
  double span = 0;   // of all but the extreme values
};

// The usual length of a stretch that holds a twelfth of the values. Unlike a standard deviation,
// it hardly depends on outliers or on how far apart the clusters lie.
double scale_of(const Buffer<double>& sorted) {
  const Index count = length(sorted);
  const Index window = std::min(count - 1, std::max<Index>(count / 12, 2));
  std::vector<double> lengths;
  for (Index i = 0; i + window < count; ++i) {
    const double span = std::min(sorted[i + window] - sorted[i], DBL_MAX);
    if (span > 0) lengths.push_back(span);
  }
  if (lengths.empty()) return 0;
  return quantile(lengths, 0.4) * (static_cast<double>(count) / static_cast<double>(12 * window));
}

// The step to which the values were rounded, or 0. A few distinct values are categories instead.
double step_of(const Buffer<double>& sorted) {
  std::vector<double> gaps;
  for (Index i = 1; i < length(sorted); ++i) {
    if (sorted[i] > sorted[i - 1]) gaps.push_back(sorted[i] - sorted[i - 1]);
  }
  if (gaps.size() < 4) return 0;
  const double step = quantile(gaps, 0.25);
  double n_single = 0;
  double single_sum = 0;
  double n_whole = 0;
  for (const double gap : gaps) {
    const double steps = std::floor(gap / step + 0.5);
    if (steps < 1 || !(std::abs(gap / step - steps) < 0.05)) continue;
    ++n_whole;
    n_single += steps == 1;
    single_sum += steps == 1 ? gap : 0;
  }
  const bool is_lattice = n_single >= 4 && n_whole >= 0.7 * static_cast<double>(gaps.size());
  return is_lattice ? single_sum / n_single : 0;
}

Column describe_column(const Rows& sample, Index axis, Executor& executor) {
  // The survey is in the order of its hashes, so its first rows are a fair sample too.
  const Index count = std::min<Index>(sample.n_rows, 2048);
  if (count == 0) return {};
  Buffer<double> values(count);
  for (Index row = 0; row < count; ++row) values[row] = sample.at(row, axis);
  radix_sort(values, 64, ordered_bits, executor);
  Column column{values[count / 2], scale_of(values), step_of(values)};
  column.span = std::max(std::min(values[count - 1 - count / 16] - values[count / 16], DBL_MAX),
                         column.scale);
  if (column.step > 0) {
    // A window holds tied values more often than it straddles a step.
    const double middle = values[3 * count / 4] - values[count / 4];
    column.scale = std::min(column.scale, std::max(middle, column.step) / 5);
  }
  return column;
}

bool are_alike(const std::vector<Column>& columns, double Column::* size) {
  double least = HUGE_VAL;
  double greatest = 0;
  for (const Column& column : columns) {
    if (column.scale > 0) least = std::min(least, column.*size);
    greatest = std::max(greatest, column.*size);
  }
  return greatest / kSameUnit <= least;
}

// Thin clusters shrink a column's scale and a row of clusters stretches its span, so the columns
// get units of their own only if they differ in both.
std::vector<double> choose_units(const std::vector<Column>& columns, bool cubic) {
  const bool shared =
      cubic || are_alike(columns, &Column::scale) || are_alike(columns, &Column::span);
  double common = 0;
  for (const Column& column : columns) common = std::max(common, column.scale);
  std::vector<double> units;
  for (const Column& column : columns) {
    if (shared || column.scale == 0) {
      units.push_back(common > 0 ? common : 1);
    } else {
      units.push_back(column.scale *
                      std::cbrt(std::clamp(column.span / column.scale / 15, 0.1, 8.0)));
    }
  }
  return units;
}

// Small boxes around the sample, inside each of which the rows are taken to lie evenly.
std::vector<Pieces::Box> outline(const Rows& sample, const std::vector<Column>& columns,
                                 const std::vector<double>& units) {
  std::vector<Pieces::Box> boxes;
  if (sample.n_rows == 0) return boxes;
  Pieces pieces(checked_dims(sample.n_columns), sample.n_rows);
  for (Index row = 0; row < sample.n_rows; ++row) {
    for (int axis = 0; axis < pieces.dims(); ++axis) {
      const double offset = (sample.at(row, axis) - columns[axis].median) / units[axis];
      pieces.position(row)[axis] = std::clamp(offset, -kFarthest, kFarthest);
    }
    pieces.describe(row, 1, row);
  }
  pieces.divide(pieces.enclose(0, sample.n_rows), 16,
                [&](const Pieces::Box& box) { boxes.push_back(box); });
  return boxes;
}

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

// Time and memory follow the occupied cells. More axes need more of them to show any detail.
double cell_budget(double n_distinct, int dims) {
  const double for_two_axes = std::max(65536.0, n_distinct / 32);
  return std::min(for_two_axes * std::pow(1.6, std::max(dims - 2, 0)), 0x1p23 / (dims + 2));
}

}  // namespace

Frame choose_frame(const Rows& sample, bool cubic, double zoom, Executor& executor) {
  const int dims = checked_dims(sample.n_columns);
  std::vector<Column> columns;
  for (int axis = 0; axis < dims; ++axis) {
    columns.push_back(describe_column(sample, axis, executor));
    if (cubic) columns.back().step = 0;
  }
  const std::vector<double> units = choose_units(columns, cubic);
  const std::vector<Pieces::Box> boxes = outline(sample, columns, units);

  const double n_distinct = count_distinct(sample);
  const double rows_per_piece = n_distinct / std::max(static_cast<double>(sample.n_rows), 1.0);
  std::vector<double> sides;
  for (const Pieces::Box& box : boxes) {
    if (!box.is_point()) sides.push_back(box.side(box.longest_axis));
  }
  // Far finer than the rows lie in the densest parts, unless that makes too many cells.
  double width = (sides.empty() ? 1 : std::min(quantile(sides, 0.05), 12.0)) / 256;
  width = std::max(width / std::sqrt(rows_per_piece), 1e-12);
  Frame frame;
  frame.cell_budget = cell_budget(n_distinct, dims);
  const double unavoidable = expected_cells(boxes, dims, rows_per_piece, HUGE_VAL);
  while (n_distinct > frame.cell_budget &&
         expected_cells(boxes, dims, rows_per_piece, width) > frame.cell_budget + unavoidable) {
    width *= 1.2;
    frame.is_coarse = true;
  }

  for (int axis = 0; axis < dims; ++axis) {
    const double step = columns[axis].step;
    double axis_width = std::clamp(width / zoom * units[axis], DBL_MIN, DBL_MAX / 0x1p20);
    // Cells that held now one and now two rounded values would show stripes.
    if (step > 0 && axis_width > step / 1.5) {
      axis_width = step * std::floor(axis_width / step + 0.5);
    }
    frame.origins.push_back(columns[axis].median - (step > 0 ? std::min(step, axis_width) / 2 : 0));
    frame.widths.push_back(axis_width);
    frame.steps.push_back(step / axis_width);
  }
  return frame;
}

}  // namespace inkspread::ualm
