#include "semiden/borders.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "semiden/tally.hpp"

namespace inkspread::semiden {
namespace {

// The links at each of n_nodes regions or sites.
class Incidence {
 public:
  Incidence(const Buffer<Link>& links, Index n_nodes, Executor& executor)
      : links_(links),
        ends_(2 * length(links), n_nodes, executor, [&](Index end) { return node_at(end); }) {}

  // Calls visit(link, far end).
  template <class Visit>
  void for_each_link(Index node, Visit&& visit) const {
    for (const Index end : ends_[node]) visit(links_[end / 2], node_at(end ^ 1));
  }

 private:
  Index node_at(Index end) const {
    return end % 2 == 0 ? links_[end / 2].first : links_[end / 2].second;
  }

  const Buffer<Link>& links_;
  Buckets ends_;
};

}  // namespace

void move_regions(const RegionGraph& graph, Partition& partition, Executor& executor) {
  constexpr int kMostSweeps = 6;
  const Index n_regions = length(graph.regions);
  Buffer<Label>& labels = partition.labels;
  const Incidence incidence(graph.links, n_regions, executor);
  std::vector<double> cluster_rows(partition.n_clusters, 0);
  std::vector<Majority> classes(partition.n_clusters);
  for (Index id = 0; id < n_regions; ++id) {
    cluster_rows[labels[id]] += graph.regions[id].rows;
    classes[labels[id]].add(graph.regions[id].majority);
  }
  Tally tally(partition.n_clusters);
  bool has_moved = true;
  for (int sweep = 0; sweep < kMostSweeps && has_moved; ++sweep) {
    has_moved = false;
    in_order(n_regions, executor, [&](Index id) {
      const Region& region = graph.regions[id];
      if (2 * region.rows > cluster_rows[labels[id]]) return;
      double all_weight = 1e-9;
      incidence.for_each_link(id, [&](const Link& link, Index) { all_weight += link.weight; });
      // Staying put is worth this many votes, and so are all of the region's edges together.
      const double hold = 0.3 * std::sqrt(region.rows);
      tally.propose(labels[id], hold);
      incidence.for_each_link(id, [&](const Link& link, Index other) {
        if (link.weight > 0) tally.propose(labels[other], hold * link.weight / all_weight);
      });
      incidence.for_each_link(
          id, [&](const Link& link, Index other) { tally.adjust(labels[other], link.vote); });
      for (const Label cluster : tally.candidates()) {
        tally.adjust(cluster, region.majority.vote(classes[cluster]));
      }
      const Label best = tally.take_best().cluster;
      has_moved |= best != labels[id];
      cluster_rows[labels[id]] -= region.rows;
      cluster_rows[best] += region.rows;
      labels[id] = best;
    });
  }
}

void move_border_sites(const Sites& sites, const Terrain& terrain, const Buffer<Link>& pairs,
                       Partition& partition, Executor& executor) {
  constexpr int kSweeps = 2;
  constexpr double kNeighborsPerVote = 0.6;
  const Neighbors& neighbors = sites.neighbors;
  const auto k = static_cast<double>(neighbors.k);
  Buffer<Label>& labels = partition.labels;
  const Incidence incidence(pairs, pairs.empty() ? 0 : sites.size(), executor);
  Tally tally(partition.n_clusters);
  Buffer<char> is_border(sites.size());
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    in_parallel(sites.size(), executor, [&](Index site) {
      const Site* first = neighbors.of(site);
      is_border[site] = std::any_of(first, first + neighbors.k,
                                    [&](Site other) { return labels[other] != labels[site]; });
    });
    in_order(sites.size(), executor, [&](Index site) {
      if (is_border[site] == 0) return;
      const Ground& ground = terrain.ground[site];
      // A site's own repeats are its nearest neighbours.
      tally.propose(labels[site], sites.repeats[site] - 1);
      for (Index i = 0; i < ground.n_near; ++i) {
        const Site other = neighbors.of(site)[i];
        const double weight = terrain.edge_weight(site, other, neighbors.distances_of(site)[i]);
        if (weight > 0)
          tally.propose(labels[other], weight * sites.repeats[other] * (1 - 0.5 * i / k));
      }
      if (!pairs.empty()) {
        incidence.for_each_link(site, [&](const Link& pair, Index other) {
          tally.adjust(labels[other], kNeighborsPerVote * k * pair.vote);
        });
      }
      labels[site] = tally.take_best().cluster;
    });
  }
}

}  // namespace inkspread::semiden
