// Phase 2: cut a cluster across its main axis, and let the halves settle as in 2-means.
#include <queue>

#include "kmeans/partition.hpp"

namespace inkspread::kmeans {
namespace {

constexpr int kPowerIterations = 2;
constexpr int kSettlingRounds = 3;

struct Cut {
  std::vector<char> is_beyond;  // For each member.
  double gain = 0;              // The fall in error; 0 if the cluster cannot be cut.
};

// Cuts with the plane across `axis` at `offset` from the mean, and then moves that plane to
// midway between the means of the halves.
Cut cut_across(const Points& points, const Cluster& cluster, Vector& axis, double& offset) {
  const Index width = points.width;
  Cut cut{std::vector<char>(cluster.members.size())};
  Vector sums(2 * width);
  double weights[2] = {};
  vectorized([&]() INKSPREAD_INLINE {
    const double* mean = cluster.mean.data();
    char* is_beyond = cut.is_beyond.data();
    for (const Index point : cluster.members) {
      const bool side = position_along(axis.data(), mean, points[point], width) > offset;
      add_offset(&sums[side * width], points.weights[point], mean, points[point], width);
      weights[side] += points.weights[point];
      *is_beyond++ = static_cast<char>(side);
    }
  });
  if (weights[0] == 0 || weights[1] == 0) return cut;
  double* behind = sums.data();
  double* beyond = &sums[width];
  for (Index i = 0; i < width; ++i) {
    behind[i] /= weights[0];
    beyond[i] /= weights[1];
  }
  cut.gain = weights[0] / cluster.weight * weights[1] * squared_distance(behind, beyond, width);
  axis = direction(behind, beyond, width);
  offset = sum_over(width, [&](Index i) { return axis[i] * (behind[i] + beyond[i]) / 2; });
  return cut;
}

Cut best_cut(const Partition& partition, const Cluster& cluster) {
  Cut best;
  if (cluster.squared_radius == 0) return best;
  Vector axis = main_axis(partition, cluster, kPowerIterations);
  double offset = 0;
  for (int round = 0; round < kSettlingRounds; ++round) {
    Cut cut = cut_across(*partition.points, cluster, axis, offset);
    if (cut.gain <= best.gain) break;
    best = std::move(cut);
  }
  return best;
}

void apply(Partition& partition, Index parent, const Cut& cut) {
  std::vector<Index> members = std::move(partition.clusters[parent].members);
  Cluster halves[2];
  for (Cluster& half : halves) half.members.reserve(members.size());
  for (Index i = 0; i < length(members); ++i) {
    halves[cut.is_beyond[i] != 0].members.push_back(members[i]);
  }
  partition.clusters[parent] = std::move(halves[0]);
  partition.clusters.push_back(std::move(halves[1]));
}

}  // namespace

Vector main_axis(const Partition& partition, const Cluster& cluster, int n_iterations) {
  const Points& points = *partition.points;
  const Index width = points.width;
  const double* mean = cluster.mean.data();
  const Index farthest = *std::find_if(
      cluster.members.begin(), cluster.members.end(),
      [&](Index point) { return partition.distances[point] == cluster.squared_radius; });
  Vector axis = direction(mean, points[farthest], width);
  for (int iteration = 0; iteration < n_iterations; ++iteration) {
    Vector next(width);
    vectorized([&]() INKSPREAD_INLINE {
      for (const Index point : cluster.members) {
        const double position = position_along(axis.data(), mean, points[point], width);
        add_offset(next.data(), points.weights[point] * position, mean, points[point], width);
      }
    });
    normalize(next.data(), width);
    axis = std::move(next);
  }
  return axis;
}

void split_to(Partition& partition, Index n_clusters, Executor& executor) {
  if (partition.size() >= n_clusters) return;
  constexpr Index kPasses = kPowerIterations + kSettlingRounds;
  const Index width = partition.points->width;
  std::vector<Cut> cuts(n_clusters);
  for_each_item(partition.size(), kPasses * partition.points->size() * width, executor,
                [&](Index i) { cuts[i] = best_cut(partition, partition.clusters[i]); });
  std::priority_queue<std::pair<double, Index>> by_gain;
  for (Index i = 0; i < partition.size(); ++i) by_gain.emplace(cuts[i].gain, i);

  while (partition.size() < n_clusters && by_gain.top().first > 0) {
    const Index halves[2] = {by_gain.top().second, partition.size()};
    const Index work = kPasses * length(cuts[halves[0]].is_beyond) * width;
    by_gain.pop();
    apply(partition, halves[0], cuts[halves[0]]);
    for_each_item(2, work, executor, [&](Index half) {
      Cluster& cluster = partition.clusters[halves[half]];
      partition.measure(cluster);
      if (partition.size() < n_clusters) cuts[halves[half]] = best_cut(partition, cluster);
    });
    for (const Index half : halves) by_gain.emplace(cuts[half].gain, half);
    partition.history.push_back({true, partition.size(), partition.error()});
  }
}

}  // namespace inkspread::kmeans
