// Phase 3: merge the two clusters whose union raises the error least (Ward's criterion).
#include "kmeans/partition.hpp"

namespace inkspread::kmeans {
namespace {

double ward_factor(const Cluster& a, const Cluster& b) {
  return a.weight / (a.weight + b.weight) * b.weight;
}

// In many columns the mean of a few points is far from everything, and would never be the nearest.
double nearness_factor(const Cluster& other) {
  const auto count = static_cast<double>(other.members.size());
  return count / (count + 2);
}

template <bool kByCost>
Pair partner(const Partition& partition, Index cluster) {
  const Cluster& own = partition.clusters[cluster];
  Pair best = vectorized([&]() INKSPREAD_INLINE {
    Pair pair{cluster, cluster, kInfinity};
    for (Index i = 0; i < partition.size(); ++i) {
      const Cluster& other = partition.clusters[i];
      const double cost =
          (kByCost ? ward_factor(own, other) : nearness_factor(other)) *
          squared_distance(own.mean.data(), other.mean.data(), partition.points->width);
      if (cost < pair.cost && i != cluster) pair = {cluster, i, cost};
    }
    return pair;
  });
  if (kByCost || best.second == cluster) return best;
  const Cluster& other = partition.clusters[best.second];
  best.cost *= ward_factor(own, other) / nearness_factor(other);
  return best;
}

}  // namespace

Pair closest_to(const Partition& partition, Index cluster) {
  return partner<true>(partition, cluster);
}

Pair nearest_to(const Partition& partition, Index cluster) {
  return partner<false>(partition, cluster);
}

Pair closest_pair(Partition& partition, Executor& executor, FindPartner partner_of) {
  std::vector<Cluster>& clusters = partition.clusters;
  std::vector<Index> changed;
  for (Index i = 0; i < partition.size(); ++i) {
    if (clusters[i].merge_floor == 0) changed.push_back(i);
  }
  for_each_item(length(changed), length(changed) * partition.size() * partition.points->width,
                executor, [&](Index i, int) {
                  clusters[changed[i]].merge_floor = partner_of(partition, changed[i]).cost;
                });
  partition.charge(length(changed) * partition.size() / 2);
  const auto floor_of = [](const Cluster& cluster) {
    return cluster.is_apart ? kInfinity : cluster.merge_floor;
  };
  // The lowest floor is the answer, unless the partner that set it has changed since.
  while (true) {
    const auto lowest = std::min_element(
        clusters.begin(), clusters.end(),
        [&](const Cluster& a, const Cluster& b) { return floor_of(a) < floor_of(b); });
    if (lowest->is_apart) return {0, 0, kInfinity};
    const Pair pair = partner_of(partition, lowest - clusters.begin());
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
  partition.history.push_back(partition.step(false));
}

}  // namespace inkspread::kmeans
