#include "kmeans/skew.hpp"

#include <numeric>

#include "base/moments.hpp"

namespace inkspread::kmeans {
namespace {

constexpr double kSureSkew = 3.5;
// The variance of the squared radii, over that of a Gaussian, up to which tails count as light.
constexpr double kLightTails = 1.25;
constexpr int kMedianRounds = 10;

// Wilson and Hilferty's map from chi-squared to standard normal.
double normal_score(double chi_squared, double freedom) {
  const double spread = 2 / (9 * freedom);
  return (std::cbrt(chi_squared / freedom) - 1 + spread) / std::sqrt(spread);
}

double total_weight(const Points& points) {
  return std::accumulate(points.weights.begin(), points.weights.end(), 0.0);
}

bool has_light_tails(const Points& points, Covariance covariance) {
  const double trace = covariance.trace();
  covariance.mean.resize(points.width);
  double variance = 0;
  for (Index i = 0; i < points.size(); ++i) {
    const double excess =
        squared_distance(points[i], covariance.mean.data(), points.width) / trace - 1;
    variance += points.weights[i] * excess * excess;
  }
  for (double& entry : covariance.matrix) entry /= trace;
  return variance < kLightTails * 2 * covariance.squared_norm() * total_weight(points);
}

// Mardia's test, with his factor for small samples.
double moment_score(const Points& points, const Covariance& covariance) {
  const Index size = points.n_columns;
  const Vector white = whiten(points.rows(), covariance);
  const double total = total_weight(points);
  Vector moments(size * size * size);
  for (Index i = 0; i < points.size(); ++i) {
    const double* x = &white[i * size];
    for (Index ab = 0; ab < size * size; ++ab) {
      const double factor = points.weights[i] / total * x[ab / size] * x[ab % size];
      for (Index c = 0; c < size; ++c) moments[ab * size + c] += factor * x[c];
    }
  }
  const double skewness = std::inner_product(moments.begin(), moments.end(), moments.begin(), 0.0);
  const double n = covariance.count;
  const auto p = static_cast<double>(size);
  return normal_score(skewness * (p + 1) * (n + 1) * (n + 3) / (6 * ((n + 1) * (p + 1) - 6)),
                      p * (p + 1) * (p + 2) / 6);
}

// A signed-rank test: in a symmetric cloud, far points lie in the same directions from the centre
// as near ones.
double rank_score(const Points& points, Vector center) {
  const Index width = points.width;
  center.resize(width);
  std::vector<std::pair<double, Index>> radii(points.size());
  // Weiszfeld's iteration for the spatial median.
  for (int round = 0; round < kMedianRounds; ++round) {
    Vector pull(width);
    double sum = 0;
    for (Index i = 0; i < points.size(); ++i) {
      radii[i] = {std::sqrt(squared_distance(points[i], center.data(), width)), i};
      const double factor = radii[i].first > 0 ? points.weights[i] / radii[i].first : 0;
      add_offset(pull.data(), factor, center.data(), points[i], width);
      sum += factor;
    }
    for (Index i = 0; i < width; ++i) center[i] += pull[i] / sum;
  }
  std::sort(radii.begin(), radii.end());
  const double total = total_weight(points);
  Points terms(points.n_columns);
  double below = 0;
  for (const auto& [radius, i] : radii) {
    const double share = points.weights[i] / total;
    const double rank = below + share / 2;
    below += share;
    const Vector sign = direction(center.data(), points[i], width);
    std::transform(sign.begin(), sign.end(), terms.add(1),
                   [&](double value) { return share * (rank * rank * rank - 0.25) * value; });
  }
  const Covariance spread = covariance_of(terms.rows(), terms.weights.data());
  // Satterthwaite's degrees of freedom.
  const double freedom = spread.trace() * spread.trace() / spread.squared_norm();
  const double squared_mean =
      std::inner_product(spread.mean.begin(), spread.mean.end(), spread.mean.begin(), 0.0);
  return normal_score(spread.count * squared_mean / spread.trace() * freedom, freedom);
}

}  // namespace

// Third moments see more in a short table, but heavy tails inflate them without any skew.
bool is_skewed(const Points& points) {
  const Covariance covariance = covariance_of(points.rows(), points.weights.data());
  if (covariance.count <= static_cast<double>(2 * points.n_columns + 5)) return false;
  return (has_light_tails(points, covariance) ? moment_score(points, covariance)
                                              : rank_score(points, covariance.mean)) >= kSureSkew;
}

}  // namespace inkspread::kmeans
