#include "ualm/auto/columns.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "base/radix_sort.hpp"
#include "ualm/auto/quantile.hpp"

namespace inkspread::ualm {
namespace {

constexpr double kSameUnit = 5;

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

bool are_alike(const std::vector<Column>& columns, double Column::* size) {
  double least = HUGE_VAL;
  double greatest = 0;
  for (const Column& column : columns) {
    if (column.scale > 0) least = std::min(least, column.*size);
    greatest = std::max(greatest, column.*size);
  }
  return greatest / kSameUnit <= least;
}

}  // namespace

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

bool seem_to_share_a_unit(const std::vector<Column>& columns) {
  return are_alike(columns, &Column::scale) || are_alike(columns, &Column::span);
}

std::vector<double> shared_units(const std::vector<Column>& columns) {
  double greatest = 0;
  for (const Column& column : columns) greatest = std::max(greatest, column.scale);
  std::vector<double> units(columns.size(), greatest > 0 ? greatest : 1);
  return units;
}

std::vector<double> own_units(const std::vector<Column>& columns) {
  std::vector<double> units = shared_units(columns);
  for (Index axis = 0; axis < length(columns); ++axis) {
    const Column& column = columns[axis];
    if (column.scale == 0) continue;
    // A Gaussian's span is about 15 times its scale.
    units[axis] = column.scale * std::cbrt(std::clamp(column.span / column.scale / 15, 0.1, 8.0));
  }
  return units;
}

}  // namespace inkspread::ualm
