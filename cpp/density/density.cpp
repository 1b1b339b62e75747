#include "density/density.hpp"

#include <cassert>
#include <cmath>

#include "base/quantile.hpp"

namespace inkspread::density {
namespace {

// The mean over a point and its first `count` neighbours, by affinity.
Buffer<double> smoothed(const Buffer<double>& values, const Graph& graph, Index count,
                        Executor& executor) {
  Buffer<double> means(values.size());
  in_parallel(length(values), executor, [&](Index point) {
    double sum = values[point];
    double total = 1;
    for (Index i = 0; i < count; ++i) {
      sum += graph.affinities_of(point)[i] * values[graph.neighbors.of(point)[i]];
      total += graph.affinities_of(point)[i];
    }
    means[point] = sum / total;
  });
  return means;
}

// From how fast the neighbours' distances grow, after Levina and Bickel. The nearest are left
// out, as they show noise rather than shape, and inverses are averaged, as those are unbiased.
Buffer<double> inverse_dimensions(const Graph& graph, Index size, Executor& executor) {
  const Index last = graph.k() - 1;
  const Index first = last / 3;
  double expected = 1e-9;
  for (Index rank = first + 1; rank <= last; ++rank) expected += 1.0 / rank;
  Buffer<double> values(size);
  in_parallel(size, executor, [&](Index point) {
    const double* distances = graph.neighbors.distances_of(point);
    values[point] = std::log(distances[last] / distances[first]) / expected;
  });
  return values;
}

// For independent draws those estimates have a gamma distribution, whose shape depends on neither
// density nor dimension. So the ratio of two of its quantiles has a known value.
double find_dispersion(const Buffer<double>& inverses) {
  constexpr double kUsualLogRatio = 0.56;
  std::vector<double> values(inverses.begin(), inverses.end());
  const double log_ratio =
      std::log((quantile(values, 0.8) + 1e-9) / (quantile(values, 0.2) + 1e-9));
  // Few neighbourhoods tell little. In many dimensions each spans so much of a cluster that its
  // slopes look like clumps.
  const double flatness = std::min(1.0, std::pow(3 * quantile(values, 0.5), 3));
  const double trust = flatness * length(values) / (length(values) + 100.0);
  const double index = std::pow(std::clamp(log_ratio / kUsualLogRatio, 0.5, 1.8), trust);
  // A variance follows about the square of that, and a few per cent either way are chance.
  return std::pow(std::min(1.0 * index, 1.0), 2.1) * std::pow(std::max(index / 1.01, 1.0), 2.1);
}

Buffer<double> intrinsic_dimension(Buffer<double> values, const Graph& graph, Executor& executor) {
  constexpr double kHighest = 12;
  // A jump to another cluster is no dimension.
  for (double& value : values) value = std::min(value, 1.5);
  values = smoothed(smoothed(values, graph, graph.k(), executor), graph, graph.k(), executor);
  for (double& value : values) value = 1 / std::clamp(value, 1 / kHighest, 1.0);
  return values;
}

}  // namespace

Density estimate_density(const Graph& graph, const Buffer<double>& weights, Index k,
                         Executor& executor) {
  assert(k >= 1 && k <= graph.k());
  const Index size = length(weights);
  const Buffer<double> inverses = inverse_dimensions(graph, size, executor);
  Density density{intrinsic_dimension(inverses, graph, executor), Buffer<double>(size),
                  Buffer<double>(size), Buffer<char>(size), find_dispersion(inverses)};
  // A geometric mean, so that one heavy point among light ones makes no mode.
  Buffer<double> log_weights(size);
  in_parallel(size, executor, [&](Index point) { log_weights[point] = std::log(weights[point]); });
  const double usual = median(log_weights);
  log_weights = smoothed(log_weights, graph, k, executor);
  in_parallel(size, executor, [&](Index point) {
    const double* distances = graph.neighbors.distances_of(point);
    density.radius[point] = std::accumulate(distances, distances + k, 0.0) / k;
    density.height[point] =
        (log_weights[point] - usual) / density.dimension[point] - std::log(density.radius[point]);
  });
  density.height = smoothed(density.height, graph, std::min<Index>(k, 7), executor);
  in_parallel(size, executor, [&](Index point) {
    const double* distances = graph.neighbors.distances_of(point);
    const double near = density.radius[graph.neighbors.of(point)[k / 2]];
    density.is_stray[point] = static_cast<char>(distances[k / 2] > 30 * near);
  });
  return density;
}

}  // namespace inkspread::density
