// Weighted points stored one after another, and vector arithmetic on single points.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "base/cpu.hpp"
#include "base/rows.hpp"

namespace inkspread::padded {

using Vector = std::vector<double>;

// Points are padded with zeros to a multiple of this, so that loops over them have no remainder.
constexpr Index kPadding = 4;

struct Points {
  explicit Points(Index columns)
      : n_columns(columns), width(ceil_div(columns, kPadding) * kPadding) {}

  Index size() const { return length(weights); }
  const double* operator[](Index point) const { return &values[point * width]; }
  double* operator[](Index point) { return &values[point * width]; }
  Rows rows() const { return {values.data(), false, size(), n_columns, width, 1}; }

  // Adds a point at the origin and returns its coordinates.
  double* add(double weight) {
    weights.push_back(weight);
    values.resize(size() * width);
    return (*this)[size() - 1];
  }

  Index n_columns;
  Index width;
  Vector values;
  Vector weights;
};

// Sums term(0) to term(width - 1) in an order that vectorises and is the same on every machine.
template <class Term>
inline INKSPREAD_INLINE double sum_over(Index width, Term term) {
  double sums[kPadding] = {};
  for (Index first = 0; first < width; first += kPadding) {
    for (Index lane = 0; lane < kPadding; ++lane) sums[lane] += term(first + lane);
  }
  return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

inline INKSPREAD_INLINE double squared_distance(const double* a, const double* b, Index width) {
  return sum_over(width, [=](Index i) INKSPREAD_INLINE { return (a[i] - b[i]) * (a[i] - b[i]); });
}

// (point - origin) . axis
inline INKSPREAD_INLINE double position_along(const double* axis, const double* origin,
                                              const double* point, Index width) {
  return sum_over(width,
                  [=](Index i) INKSPREAD_INLINE { return (point[i] - origin[i]) * axis[i]; });
}

// sum += factor * (point - origin). Sums of offsets keep their precision far from zero.
inline INKSPREAD_INLINE void add_offset(double* sum, double factor, const double* origin,
                                        const double* point, Index width) {
  for (Index first = 0; first < width; first += kPadding) {
    double next[kPadding];
    for (Index lane = 0; lane < kPadding; ++lane) {
      next[lane] = sum[first + lane] + factor * (point[first + lane] - origin[first + lane]);
    }
    for (Index lane = 0; lane < kPadding; ++lane) sum[first + lane] = next[lane];
  }
}

// add_offset for each listed point, four at a time, since each update of `sum` waits for the last.
template <class FactorOf>
inline INKSPREAD_INLINE void add_offsets(double* sum, const Points& points,
                                         const std::vector<Index>& list, const double* origin,
                                         FactorOf factor_of) {
  const Index width = points.width;
  Index next = 0;
  for (; next + 4 <= length(list); next += 4) {
    const Index* four = &list[next];
    const double factors[] = {factor_of(four[0]), factor_of(four[1]), factor_of(four[2]),
                              factor_of(four[3])};
    const double* places[] = {points[four[0]], points[four[1]], points[four[2]], points[four[3]]};
    for (Index first = 0; first < width; first += kPadding) {
      double totals[kPadding];
      for (Index lane = 0; lane < kPadding; ++lane) {
        const Index i = first + lane;
        const auto term = [&](int n)
                              INKSPREAD_INLINE { return factors[n] * (places[n][i] - origin[i]); };
        totals[lane] = sum[i] + ((term(0) + term(1)) + (term(2) + term(3)));
      }
      for (Index lane = 0; lane < kPadding; ++lane) sum[first + lane] = totals[lane];
    }
  }
  for (; next < length(list); ++next) {
    add_offset(sum, factor_of(list[next]), origin, points[list[next]], width);
  }
}

// Scales to length 1 without squaring the values as they are. Leaves a zero vector alone.
inline void normalize(double* vector, Index width) {
  double largest = 0;
  for (Index i = 0; i < width; ++i) largest = std::max(largest, std::abs(vector[i]));
  if (largest == 0) return;
  for (Index i = 0; i < width; ++i) vector[i] /= largest;
  const double norm = std::sqrt(sum_over(width, [=](Index i) { return vector[i] * vector[i]; }));
  for (Index i = 0; i < width; ++i) vector[i] /= norm;
}

// The unit vector that points from one point to another.
inline Vector direction(const double* from, const double* to, Index width) {
  Vector axis(width);
  add_offset(axis.data(), 1, from, to, width);
  normalize(axis.data(), width);
  return axis;
}

}  // namespace inkspread::padded
