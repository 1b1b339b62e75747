#include "kmeans/islands.hpp"

#include "base/union_find.hpp"

namespace inkspread::kmeans {
namespace {

// In radii of the wider cluster. The halves of an even line are 2 apart.
constexpr double kLeastGap = 2.2;
// Chance leaves gaps of up to this many radii, over the number of points.
constexpr double kChanceGap = 40;
constexpr Index kLeastPoints = 8;

// Joins all clusters that lie within `reach(cluster)` radii of another. Returns whether any did.
template <class Reach>
bool join_near(Partition& partition, Reach reach, Executor& executor) {
  std::vector<Cluster>& clusters = partition.clusters;
  const Index size = partition.size();
  UnionFind groups(size);
  for (Index a = 0; a < size; ++a) {
    executor.checkpoint();
    const double radii = reach(clusters[a]);
    const double limit = radii * radii * clusters[a].squared_radius;
    for (Index b = 0; b < size; ++b) {
      const double gap = squared_distance(clusters[a].mean.data(), clusters[b].mean.data(),
                                          partition.points->width);
      if (gap < limit) groups.unite(a, b);
    }
  }
  std::vector<std::vector<Index>> members(size);
  for (Index i = 0; i < size; ++i) {
    std::vector<Index>& group = members[groups.find(i)];
    group.insert(group.end(), clusters[i].members.begin(), clusters[i].members.end());
  }
  clusters.clear();
  for (std::vector<Index>& group : members) {
    if (!group.empty()) partition.add(std::move(group));
  }
  return partition.size() < size;
}

}  // namespace

std::optional<Partition> find_islands(Partition pieces, Executor& executor) {
  const auto touching = [](const Cluster&) { return kLeastGap; };
  const auto within_chance = [](const Cluster& cluster) {
    return kLeastGap + kChanceGap / static_cast<double>(cluster.members.size());
  };
  const auto is_small = [](const Cluster& cluster) {
    return length(cluster.members) < kLeastPoints;
  };
  while (pieces.size() > 1 && join_near(pieces, touching, executor)) {
  }
  if (pieces.size() == 1 || std::any_of(pieces.clusters.begin(), pieces.clusters.end(), is_small) ||
      join_near(pieces, within_chance, executor)) {
    return {};
  }
  return pieces;
}

}  // namespace inkspread::kmeans
