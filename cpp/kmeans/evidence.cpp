#include "kmeans/evidence.hpp"

namespace inkspread::kmeans {
namespace {

// K-means puts its borders in chance gaps, which is worth up to this many deviations per pair.
constexpr double kChanceValley = 1;

// The weight near each end of a segment and near its middle, within a tube around it.
struct Profile {
  double weights[3] = {};
  double squared_weights = 0;
};

std::vector<Pair> closest_pairs(const Partition& partition, Index n_pairs) {
  std::vector<Pair> partners(partition.size());
  for (Index i = 0; i < partition.size(); ++i) partners[i] = closest_to(partition, i);
  std::vector<Pair> pairs;
  for (const Pair& pair : partners) {
    const bool is_repeat = pair.second < pair.first && partners[pair.second].second == pair.first;
    if (!is_repeat) pairs.push_back(pair);
  }
  std::stable_sort(pairs.begin(), pairs.end(),
                   [](const Pair& a, const Pair& b) { return a.cost < b.cost; });
  pairs.resize(std::min(n_pairs, length(pairs)));
  return pairs;
}

Profile profile_between(const Points& points, const Cluster& first, const Cluster& second) {
  const Index width = points.width;
  const double* origin = first.mean.data();
  const Vector axis = direction(origin, second.mean.data(), width);
  const double gap = position_along(axis.data(), origin, second.mean.data(), width);
  const double squared_radius = (first.error + second.error) / (first.weight + second.weight);
  Profile profile;
  vectorized([&]() INKSPREAD_INLINE {
    for (Index point = 0; point < points.size(); ++point) {
      const double position = position_along(axis.data(), origin, points[point], width);
      // Three windows, each half the gap long, are centred on 0, gap / 2 and gap.
      const double window = 2 * position / gap + 0.5;
      if (!(window >= 0 && window < 3)) continue;
      const double aside = squared_distance(points[point], origin, width) - position * position;
      if (aside > squared_radius) continue;
      profile.weights[static_cast<int>(window)] += points.weights[point];
      profile.squared_weights += points.weights[point] * points.weights[point];
    }
  });
  return profile;
}

// Centres the columns and makes them uncorrelated, of variance 1, under `shares`.
void whiten(Points& points, const Vector& shares) {
  const auto product = [&](Index a, Index b) {
    double sum = 0;
    for (Index i = 0; i < points.size(); ++i) sum += shares[i] * points[i][a] * points[i][b];
    return sum;
  };
  const Vector mean = Partition(points).clusters[0].mean;
  for (Index column = 0; column < points.n_columns; ++column) {
    for (Index i = 0; i < points.size(); ++i) points[i][column] -= mean[column];
    for (Index done = 0; done < column; ++done) {
      const double overlap = product(column, done);
      for (Index i = 0; i < points.size(); ++i) points[i][column] -= overlap * points[i][done];
    }
    const double deviation = std::sqrt(product(column, column));
    if (deviation == 0) continue;
    for (Index i = 0; i < points.size(); ++i) points[i][column] /= deviation;
  }
}

}  // namespace

// A Gaussian or uniform density is log-concave, and so is its weight along any tube: the middle
// window then holds at least the geometric mean of the outer two.
double valley_score(const Partition& partition, Index n_pairs, Executor& executor) {
  const Points& points = *partition.points;
  const std::vector<Pair> pairs = closest_pairs(partition, n_pairs);
  std::vector<Profile> profiles(pairs.size());
  for_each_item(length(pairs), length(pairs) * points.size() * points.width, executor,
                [&](Index i, int) {
                  profiles[i] = profile_between(points, partition.clusters[pairs[i].first],
                                                partition.clusters[pairs[i].second]);
                });
  double shortfall = 0;
  double variance = 0;
  for (const auto& [weights, squared_weights] : profiles) {
    shortfall += std::sqrt(weights[0] * weights[2]) - weights[1];
    shortfall -= kChanceValley * std::sqrt(squared_weights / 2);
    variance += squared_weights / 2;
  }
  return variance > 0 ? shortfall / std::sqrt(variance) : 0;
}

double skew_score(Points points, Executor& executor) {
  const Index size = points.n_columns;
  double total = 0;
  for (const double weight : points.weights) total += weight;
  Vector shares;
  double inverse_count = 0;
  for (const double weight : points.weights) {
    shares.push_back(weight / total);
    inverse_count += shares.back() * shares.back();
  }
  whiten(points, shares);

  const Vector zero(points.width);
  double skewness = 0;
  for (Index a = 0; a < size; ++a) {
    executor.checkpoint();
    for (Index b = a; b < size; ++b) {
      Vector moments(points.width);
      for (Index i = 0; i < points.size(); ++i) {
        const double factor = shares[i] * points[i][a] * points[i][b];
        add_offset(moments.data(), factor, zero.data(), points[i], points.width);
      }
      skewness += (a == b ? 1 : 2) * squared_distance(moments.data(), zero.data(), points.width);
    }
  }
  // Mardia's factor for small samples, then Wilson and Hilferty's map from chi-squared to normal.
  const double n = 1 / inverse_count;
  const auto p = static_cast<double>(size);
  const double chi_squared = skewness * (p + 1) * (n + 1) * (n + 3) / (6 * ((n + 1) * (p + 1) - 6));
  const double freedom = p * (p + 1) * (p + 2) / 6;
  const double spread = 2 / (9 * freedom);
  return (std::cbrt(chi_squared / freedom) - 1 + spread) / std::sqrt(spread);
}

}  // namespace inkspread::kmeans
