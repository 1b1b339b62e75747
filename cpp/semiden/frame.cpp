#include "semiden/frame.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/cpu.hpp"

namespace inkspread::semiden {
namespace {

// Divides each row by the length that it has once it is weighted.
void normalize(Points& points, Index first, Index count, const std::vector<double>& weights) {
  // The greatest value goes first, so that the squares stay within range.
  for (const bool by_greatest : {true, false}) {
    std::vector<double> sizes(count, 0);
    for (Index column = 0; column < points.n_columns(); ++column) {
      const double* values = points.column(column) + first;
      for (Index i = 0; i < count; ++i) {
        const double weighted = values[i] * weights[column];
        sizes[i] =
            by_greatest ? std::max(sizes[i], std::abs(values[i])) : sizes[i] + weighted * weighted;
      }
    }
    for (double& size : sizes) size = by_greatest ? size : std::sqrt(size);
    for (Index column = 0; column < points.n_columns(); ++column) {
      for (Index i = 0; i < count; ++i) points.column(column)[first + i] /= sizes[i];
    }
  }
}

}  // namespace

// Takes the median distance between sampled rows as the unit, so that a few wild rows do not count.
Frame Frame::around(const Rows& rows, std::vector<double> weights) {
  constexpr Index kSamples = 128;
  const Index step = std::max<Index>(1, rows.n_rows / kSamples);
  std::vector<int> exponents;
  for (Index row = step; row < rows.n_rows; row += step) {
    double gap = 0;
    for (Index column = 0; column < rows.n_columns; ++column) {
      const double half = rows.at(row, column) / 2 - rows.at(row - step, column) / 2;
      gap = std::max(gap, std::abs(half) * weights[column]);
    }
    if (gap > 0 && std::isfinite(gap)) exponents.push_back(std::ilogb(gap));
  }
  if (exponents.empty()) return {std::move(weights), 1};
  std::sort(exponents.begin(), exponents.end());
  const int exponent = std::clamp(exponents[exponents.size() / 2], -1000, 1000);
  return {std::move(weights), std::ldexp(1.0, -exponent)};
}

bool Frame::is_finite(const Rows& rows, Index row) const {
  if (!is_spherical) return rows.is_finite(row);
  Points point(1, rows.n_columns);
  std::uint8_t flag = 0;
  place(rows, row, row + 1, point, 0, &flag);
  return flag != 0;
}

void Frame::place(const Rows& rows, Index begin, Index end, Points& points, Index first,
                  std::uint8_t* is_finite) const {
  const Index count = end - begin;
  rows.read_columns(begin, end, points.column(0) + first, points.pitch());
  std::fill_n(is_finite, count, 1);
  if (is_spherical) normalize(points, first, count, weights);
  for (Index column = 0; column < rows.n_columns; ++column) {
    double* values = points.column(column) + first;
    vectorized([=, weight = weights[column], factor = scale]() INKSPREAD_INLINE {
      double* __restrict placed = values;
      std::uint8_t* __restrict finite = is_finite;
      for (Index i = 0; i < count; ++i) {
        finite[i] &= std::isfinite(placed[i]);
        const double value = std::min(std::max(placed[i] * weight * factor, -kLargest), kLargest);
        placed[i] = std::abs(value) < kSmallest ? 0 : value;
      }
    });
  }
}

}  // namespace inkspread::semiden
