#include "base/moments.hpp"

#include <numeric>

namespace inkspread {
namespace {

constexpr double kRoundOff = 1e-12;

// Solves lower * x = values in place, for the first `count` unknowns.
void substitute(const std::vector<double>& lower, Index size, double* values, Index count) {
  for (Index i = 0; i < count; ++i) {
    const double* row = &lower[i * size];
    const double rest = values[i] - std::inner_product(row, row + i, values, 0.0);
    values[i] = row[i] > 0 ? rest / row[i] : 0;
  }
}

// Only the lower triangle of the result has a meaning.
std::vector<double> cholesky(std::vector<double> matrix, Index size) {
  for (Index i = 0; i < size; ++i) {
    double* row = &matrix[i * size];
    substitute(matrix, size, row, i);
    const double rest = row[i] - std::inner_product(row, row + i, row, 0.0);
    row[i] = rest > kRoundOff * row[i] ? std::sqrt(rest) : 0;
  }
  return matrix;
}

}  // namespace

double Covariance::trace() const {
  double sum = 0;
  for (Index i = 0; i < n_columns(); ++i) sum += at(i, i);
  return sum;
}

double Covariance::squared_norm() const {
  return std::inner_product(matrix.begin(), matrix.end(), matrix.begin(), 0.0);
}

Covariance covariance_of(const Rows& rows, const double* weights) {
  const Index size = rows.n_columns;
  Covariance result{std::vector<double>(size), std::vector<double>(size * size)};
  std::vector<double> offset(size);
  EffectiveCount count;
  // West's update, which keeps its precision far from zero.
  for (Index row = 0; row < rows.n_rows; ++row) {
    if (weights[row] == 0) continue;
    const double before = count.weight();
    count.add(weights[row]);
    const double share = weights[row] / count.weight();
    for (Index a = 0; a < size; ++a) {
      offset[a] = rows.at(row, a) - result.mean[a];
      result.mean[a] += share * offset[a];
    }
    for (Index a = 0; a < size; ++a) {
      const double factor = before * share * offset[a];
      for (Index b = 0; b < size; ++b) result.matrix[a * size + b] += factor * offset[b];
    }
  }
  for (double& entry : result.matrix) entry /= count.weight();
  result.count = count.value();
  return result;
}

std::vector<double> whiten(const Rows& rows, const Covariance& covariance) {
  const Index size = rows.n_columns;
  const std::vector<double> lower = cholesky(covariance.matrix, size);
  std::vector<double> white(rows.n_rows * size);
  for (Index row = 0; row < rows.n_rows; ++row) {
    double* values = &white[row * size];
    for (Index i = 0; i < size; ++i) values[i] = rows.at(row, i) - covariance.mean[i];
    substitute(lower, size, values, size);
  }
  return white;
}

}  // namespace inkspread
