#include "kmeans/partition.hpp"

#include <numeric>

namespace inkspread::kmeans {

Partition::Partition(const Points& all) : points(&all), clusters(1), distances(all.size()) {
  clusters[0].members.resize(all.size());
  std::iota(clusters[0].members.begin(), clusters[0].members.end(), Index{0});
  measure(clusters[0]);
  total_weight = clusters[0].weight;
  total_error = clusters[0].error;
}

double Partition::error() const {
  double sum = 0;
  for (const Cluster& cluster : clusters) sum += cluster.error;
  return sum;
}

void Partition::add(std::vector<Index> members) {
  clusters.emplace_back().members = std::move(members);
  measure(clusters.back());
}

void Partition::measure(Cluster& cluster) {
  const Points& all = *points;
  const Index width = all.width;
  cluster.mean.assign(width, 0);
  cluster.merge_floor = 0;
  cluster.is_apart = false;
  cluster.cut = {};
  vectorized([&]() INKSPREAD_INLINE {
    const double* origin = all[cluster.members[0]];
    double* mean = cluster.mean.data();
    double weight = 0;
    add_offsets(mean, all, cluster.members, origin, [&](Index point) INKSPREAD_INLINE {
      weight += all.weights[point];
      return all.weights[point];
    });
    for (Index i = 0; i < width; ++i) mean[i] = origin[i] + mean[i] / weight;
    double error = 0;
    double squared_radius = 0;
    for (const Index point : cluster.members) {
      const double distance = distances[point] = squared_distance(all[point], mean, width);
      error += all.weights[point] * distance;
      squared_radius = std::max(squared_radius, distance);
    }
    cluster.weight = weight;
    cluster.error = error;
    cluster.squared_radius = squared_radius;
  });
}

}  // namespace inkspread::kmeans
