#include "density/discriminant.hpp"

#include <cmath>

namespace inkspread::density {
namespace {

// Beyond this, a covariance costs more than it tells, and the difference of the means serves.
constexpr Index kMostWhitenedColumns = 16;

using Table = std::vector<double>;  // column by column

double dot(const double* one, const double* other, Index count) {
  double sums[4] = {};
  Index i = 0;
  for (; i + 4 <= count; i += 4) {
    for (Index lane = 0; lane < 4; ++lane) sums[lane] += one[i + lane] * other[i + lane];
  }
  for (; i < count; ++i) sums[0] += one[i] * other[i];
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

// Turns centred columns, and `shift` with them, so that their covariance is the identity once
// `ridge` is added to its diagonal: the modified Gram-Schmidt form of Cholesky's factorisation.
void whiten(Table& table, std::vector<double>& shift, double ridge) {
  const Index width = length(shift);
  const Index count = length(table) / width;
  // Below the table stand the rows of sqrt(ridge) times the identity.
  Table extra(width * width, 0);
  for (Index column = 0; column < width; ++column) extra[column * (width + 1)] = std::sqrt(ridge);
  const auto product = [&](Index one, Index other) {
    return dot(&table[one * count], &table[other * count], count) +
           dot(&extra[one * width], &extra[other * width], width);
  };
  const auto add = [&](Index to, Index from, double factor) {
    for (Index i = 0; i < count; ++i) table[to * count + i] += factor * table[from * count + i];
    for (Index i = 0; i < width; ++i) extra[to * width + i] += factor * extra[from * width + i];
    shift[to] += factor * shift[from];
  };
  for (Index column = 0; column < width; ++column) {
    for (Index earlier = 0; earlier < column; ++earlier) {
      add(column, earlier, -product(column, earlier));
    }
    add(column, column, 1 / std::sqrt(product(column, column)) - 1);
  }
}

}  // namespace

void project_on_discriminant(const Points& points, const Buffer<double>& weights,
                             const std::vector<Site> (&sets)[2],
                             std::vector<Reading> (&readings)[2]) {
  const Index width = points.n_columns();
  const Index sizes[2] = {length(sets[0]), length(sets[1])};
  const Index count = sizes[0] + sizes[1];
  Table table(count * width);
  std::vector<double> shift(width, 0);
  for (Index column = 0; column < width; ++column) {
    for (const int side : {0, 1}) {
      double* values = &table[column * count + side * sizes[0]];
      for (Index i = 0; i < sizes[side]; ++i) values[i] = points.column(column)[sets[side][i]];
      const double mean = std::accumulate(values, values + sizes[side], 0.0) / sizes[side];
      for (Index i = 0; i < sizes[side]; ++i) values[i] -= mean;
      shift[column] += side == 1 ? mean : -mean;
    }
  }
  // In units of the spread, which keeps the products within range.
  const double spread = std::sqrt(dot(table.data(), table.data(), count * width));
  const double unit = 1 / (spread + 1e-9 * std::sqrt(dot(shift.data(), shift.data(), width)));
  for (double& value : table) value *= unit;
  for (double& value : shift) value *= unit;
  if (width > 1 && width <= kMostWhitenedColumns) {
    // Few points tell a covariance poorly, so it is shrunk towards a round one.
    whiten(table, shift, 0.02 / width + 1.0 / std::min(sizes[0], sizes[1]));
  }
  const double apart = dot(shift.data(), shift.data(), width);
  for (const int side : {0, 1}) {
    readings[side].resize(sizes[side]);
    const double sign = side == 1 ? 1 : -1;
    for (Index i = 0; i < sizes[side]; ++i) {
      readings[side][i] = {sign * apart / 2, weights[sets[side][i]]};
    }
    const double own_share = sign / sizes[side];
    for (Index column = 0; column < width; ++column) {
      const double* values = &table[column * count + side * sizes[0]];
      for (Index i = 0; i < sizes[side]; ++i) {
        readings[side][i].position += values[i] * (shift[column] - own_share * values[i]);
      }
    }
  }
}

}  // namespace inkspread::density
