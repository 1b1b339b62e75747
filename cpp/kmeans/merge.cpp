// Phase 3: merge the two clusters whose union raises the error least (Ward's criterion).
#include "kmeans/partition.hpp"

namespace inkspread::kmeans {

Pair closest_to(const Partition& partition, Index cluster) {
  const Cluster& own = partition.clusters[cluster];
  return vectorized([&]() INKSPREAD_INLINE {
    Pair pair{cluster, cluster, kInfinity};
    for (Index i = 0; i < partition.size(); ++i) {
      const Cluster& other = partition.clusters[i];
      const double cost =
          own.weight / (own.weight + other.weight) * other.weight *
          squared_distance(own.mean.data(), other.mean.data(), partition.points->width);
      if (cost < pair.cost && i != cluster) pair = {cluster, i, cost};
    }
    return pair;
  });
}

Pair closest_pair(Partition& partition, Executor& executor) {
  std::vector<Cluster>& clusters = partition.clusters;
  std::vector<Index> changed;
  for (Index i = 0; i < partition.size(); ++i) {
    if (clusters[i].merge_floor == 0) changed.push_back(i);
  }
  for_each_item(length(changed), length(changed) * partition.size() * partition.points->width,
                executor, [&](Index i, int) {
                  clusters[changed[i]].merge_floor = closest_to(partition, changed[i]).cost;
                });
  partition.charge(length(changed) * partition.size() / 2);
  // The lowest floor is the answer, unless the partner that set it has changed since.
  while (true) {
    const auto lowest = std::min_element(
        clusters.begin(), clusters.end(),
        [](const Cluster& a, const Cluster& b) { return a.merge_floor < b.merge_floor; });
    const Pair pair = closest_to(partition, lowest - clusters.begin());
    if (pair.cost <= lowest->merge_floor) return pair;
    lowest->merge_floor = pair.cost;
  }
}

void merge(Partition& partition, const Pair& pair) {
  Cluster& kept = partition.clusters[pair.first];
  Cluster& absorbed = partition.clusters[pair.second];
  kept.members.insert(kept.members.end(), absorbed.members.begin(), absorbed.members.end());
  kept.compared_at.clear();
  partition.measure(kept);
  partition.charge(2 * length(kept.members));
  std::swap(absorbed, partition.clusters.back());
  partition.clusters.pop_back();
  partition.history.push_back({false, partition.size(), partition.error()});
}

}  // namespace inkspread::kmeans
