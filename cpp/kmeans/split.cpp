// Phase 2: cut a cluster across its main axis, and let the halves settle as in 2-means.
#include <queue>

#include "base/principal_components.hpp"
#include "kmeans/partition.hpp"

namespace inkspread::kmeans {
namespace {

constexpr Index kTypicalMembers = 3;
constexpr int kPowerIterations = 1;
constexpr int kSettlingRounds = 3;
constexpr double kSettledGain = 1.1;
constexpr double kLongTail = 30;     // A Gaussian reaches about 20.
constexpr double kLeastRest = 1e-3;  // Of the error; keeps the rise in likelihood finite.
// Passes over a cluster's members to find its cut.
constexpr Index kPasses = 4;

Vector towards_farthest(const Partition& partition, const Cluster& cluster) {
  const Index farthest = *std::find_if(
      cluster.members.begin(), cluster.members.end(),
      [&](Index point) { return partition.distances[point] == cluster.squared_radius; });
  return direction(cluster.mean.data(), (*partition.points)[farthest], partition.points->width);
}

// The direction in which a cluster is widest.
Vector main_axis(const Partition& partition, const Cluster& cluster) {
  const Points& points = *partition.points;
  const Index width = points.width;
  const double* mean = cluster.mean.data();
  // The farthest member alone may be a stray, square to the axis along which the bulk lies.
  Vector axis = towards_farthest(partition, cluster);
  const Vector zero(width);
  for (Index i = 0; i < std::min(kTypicalMembers, length(cluster.members)); ++i) {
    const Vector typical = direction(mean, points[cluster.members[i]], width);
    const double agreement = position_along(axis.data(), zero.data(), typical.data(), width);
    add_offset(axis.data(), agreement < 0 ? -1 : 1, zero.data(), typical.data(), width);
  }
  normalize(axis.data(), width);
  return power_iteration(points, cluster.members, mean, std::move(axis), kPowerIterations);
}

// Cuts with the plane across `axis` at `offset` from the mean, and then moves that plane to
// midway between the means of the halves.
Cut cut_across(const Partition& partition, const Cluster& cluster, Vector& axis, double& offset) {
  const Points& points = *partition.points;
  const Index width = points.width;
  Cut cut{std::vector<char>(cluster.members.size())};
  Vector sums(2 * width);
  double weights[2] = {};
  vectorized([&]() INKSPREAD_INLINE {
    const double* mean = cluster.mean.data();
    char* is_beyond = cut.is_beyond.data();
    // A point nearer to the mean than the plane is lies on the mean's side.
    const double near = 0.99 * offset * offset;
    for (const Index point : cluster.members) {
      const bool side = offset < (partition.distances[point] < near
                                      ? 0
                                      : position_along(axis.data(), mean, points[point], width));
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

Cut settled_cut(const Partition& partition, const Cluster& cluster, Vector axis, double offset) {
  Cut best = cut_across(partition, cluster, axis, offset);
  // A cut that gains most of the error has found a gap already.
  for (int round = 1; round < kSettlingRounds && best.gain < 0.8 * cluster.error; ++round) {
    Cut cut = cut_across(partition, cluster, axis, offset);
    const bool is_settled = cut.gain <= kSettledGain * best.gain;
    if (cut.gain > best.gain) best = std::move(cut);
    if (is_settled) break;
  }
  return best;
}

void find_cut(const Partition& partition, Cluster& cluster) {
  cluster.cut = settled_cut(partition, cluster, main_axis(partition, cluster), 0);
  // A cut through the mean never settles on the gap that parts a few far members from the rest.
  const double excess = cluster.weight * cluster.squared_radius - 2 * cluster.error;
  if (excess <= kLongTail * cluster.cut.gain) return;
  Cut tail = settled_cut(partition, cluster, towards_farthest(partition, cluster),
                         std::sqrt(cluster.squared_radius) / 2);
  if (tail.gain > cluster.cut.gain) cluster.cut = std::move(tail);
}

// Up to a factor. Two points can always be parted perfectly, so they count for little.
double rise_in_likelihood(const Cluster& cluster, double fall) {
  if (fall == 0 || cluster.error == 0) return 0;
  const double rest = std::max(1 - fall / cluster.error, kLeastRest);
  return -(static_cast<double>(cluster.members.size()) - 1.9) * std::log(rest);
}

void apply_cut(Partition& partition, Index parent) {
  const Cluster whole = std::move(partition.clusters[parent]);
  Cluster halves[2];
  for (Cluster& half : halves) half.members.reserve(whole.members.size());
  for (Index i = 0; i < length(whole.members); ++i) {
    halves[whole.cut.is_beyond[i] != 0].members.push_back(whole.members[i]);
  }
  for (Cluster& half : halves) partition.measure(half);
  partition.clusters[parent] = std::move(halves[0]);
  partition.clusters.push_back(std::move(halves[1]));
  partition.charge(2 * length(whole.members));
  // Summing the error anew would make thousands of splits take quadratic time.
  const double before = partition.history.empty() ? 0 : partition.history.back().explained_variance;
  partition.history.push_back(
      {true, partition.size(), std::min(1.0, before + whole.cut.gain / partition.total_error)});
}

}  // namespace

double split_to(Partition& partition, Index n_clusters, Executor& executor, Gain measure,
                double work_limit) {
  std::vector<Cluster>& clusters = partition.clusters;
  const auto is_known = [&](Index i) { return !clusters[i].cut.is_beyond.empty(); };
  std::priority_queue<std::pair<double, Index>> by_gain;
  const auto offer = [&](Index i) {
    // Until a cluster's cut has been looked for, its whole error stands in for the fall.
    const double fall = is_known(i) ? clusters[i].cut.gain : clusters[i].error;
    by_gain.emplace(measure == Gain::kError ? fall : rise_in_likelihood(clusters[i], fall), i);
  };
  for (Index i = 0; i < partition.size(); ++i) offer(i);
  while (true) {
    std::vector<Index> unknown;
    Index n_members = 0;
    for (; !by_gain.empty() && !is_known(by_gain.top().second); by_gain.pop()) {
      unknown.push_back(by_gain.top().second);
      n_members += length(clusters[unknown.back()].members);
    }
    for_each_item(length(unknown), kPasses * n_members * partition.points->width, executor,
                  [&](Index i, int) { find_cut(partition, clusters[unknown[i]]); });
    partition.charge(kPasses * n_members);
    for (const Index i : unknown) offer(i);
    const auto [gain, parent] = by_gain.top();
    if (!is_known(parent)) continue;
    if (gain == 0 || partition.size() >= n_clusters || partition.work > work_limit) return gain;
    executor.checkpoint();
    by_gain.pop();
    apply_cut(partition, parent);
    offer(parent);
    offer(partition.size() - 1);
  }
}

void split_towards(Partition& partition, Index cluster, Index member) {
  const Points& points = *partition.points;
  Cluster& whole = partition.clusters[cluster];
  Cut cut =
      settled_cut(partition, whole, direction(whole.mean.data(), points[member], points.width), 0);
  partition.charge(kPasses * length(whole.members));
  if (cut.gain == 0) return;
  whole.cut = std::move(cut);
  apply_cut(partition, cluster);
}

}  // namespace inkspread::kmeans
