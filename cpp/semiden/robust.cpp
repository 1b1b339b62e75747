#include "semiden/robust.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "base/radix_sort.hpp"
#include "semiden/borders.hpp"
#include "semiden/bridges.hpp"
#include "semiden/merge.hpp"
#include "semiden/noise.hpp"

namespace inkspread::semiden {
namespace {

Partition labels_of_sites(const Partition& of_regions, const Buffer<RegionId>& region_of,
                          Executor& executor) {
  Partition partition{Buffer<Label>(region_of.size()), of_regions.n_clusters};
  in_parallel(length(region_of), executor,
              [&](Index site) { partition.labels[site] = of_regions.labels[region_of[site]]; });
  return partition;
}

// The pairs as links between sites, in an order that does not depend on the caller's.
Buffer<Link> votes_between_sites(const Sites& sites, const Constraints& constraints,
                                 const Buffer<char>& is_background, Executor& executor) {
  // Which cluster a row of the background hangs on is chance, so one such pair decides nothing.
  constexpr float kInBackground = 0.4F;
  // The rarer kind of pair says a little more.
  const double balance = std::pow(
      (length(constraints.must_links()) + 1.0) / (length(constraints.cannot_links()) + 1.0), 0.15);
  Buffer<Link> pairs;
  const auto add = [&](const std::vector<Constraints::Pair>& given, float vote) {
    in_order(length(given), executor, [&](Index i) {
      const Site one = sites.of_row[constraints.members()[given[i].first].row];
      const Site other = sites.of_row[constraints.members()[given[i].second].row];
      if (one == other) return;
      const float cast = is_background[one] || is_background[other] ? kInBackground * vote : vote;
      pairs.push_back({std::min(one, other), std::max(one, other), 0, 0, 0, cast, std::abs(cast)});
    });
  };
  add(constraints.must_links(), 1);
  add(constraints.cannot_links(), -static_cast<float>(std::clamp(balance, 0.6, 1.2)));
  const auto key = [](const Link& pair) { return Index{pair.first} << 30 | pair.second; };
  radix_sort(pairs, 60, key, executor);
  return pairs;
}

void add_votes(RegionGraph& graph, const Buffer<RegionId>& region_of, const Buffer<Link>& pairs,
               Executor& executor) {
  for (Link pair : pairs) {
    pair.first = region_of[pair.first];
    pair.second = region_of[pair.second];
    graph.links.push_back(pair);
  }
  combine_links(graph.links, length(graph.regions), executor);
}

void add_classes(RegionGraph& graph, const Buffer<RegionId>& region_of, const Sites& sites,
                 const Constraints& constraints, const Buffer<char>& is_background,
                 Executor& executor) {
  struct Known {
    Site site;
    ClassId known_class;
  };
  Buffer<Known> known;
  for (const auto& member : constraints.members()) {
    const Site site = sites.of_row[member.row];
    if (member.known_class != kNoClass && !is_background[site])
      known.push_back({site, member.known_class});
  }
  const auto key = [](Known item) { return Index{item.site} << 30 | item.known_class; };
  radix_sort(known, 60, key, executor);
  for (const Known item : known) {
    graph.regions[region_of[item.site]].majority.add({item.known_class, 1});
  }
}

// If rows known to be in a cluster are about as common in its background as in the rest of it, then
// that is no background.
void rescue_known_background(const Sites& sites, const Constraints& constraints,
                             const Partition& partition, Buffer<char>& is_background) {
  struct Share {
    double known = 0;
    double rows = 0;
  };
  std::vector<std::array<Share, 2>> shares(partition.n_clusters);
  const auto share_at = [&](Index site) -> Share& {
    return shares[partition.labels[site]][is_background[site]];
  };
  for (Index site = 0; site < sites.size(); ++site) share_at(site).rows += sites.repeats[site];
  for (const auto& member : constraints.members()) {
    share_at(sites.of_row[member.row]).known += constraints.needs_cluster(member.group);
  }
  for (Index site = 0; site < sites.size(); ++site) {
    const auto [inside, outside] = shares[partition.labels[site]];
    if (outside.known >= 3 && 2 * outside.known * inside.rows >= inside.known * outside.rows) {
      is_background[site] = 0;
    }
  }
}

}  // namespace

Partition expand_robustly(const Sites& sites, const Constraints& constraints,
                          std::optional<Index> min_cluster_size, Executor& executor) {
  const Index min_size = min_cluster_size.value_or(smallest_group(sites));
  if (sites.size() < 2) {
    return {Buffer<Label>(sites.size(), sites.n_finite_rows < min_size ? kNoise : 0), 1};
  }
  executor.stage("forming regions");
  const auto root_rows = static_cast<Index>(std::sqrt(static_cast<double>(sites.n_finite_rows)));
  const Index spike_rows = std::max(sites.k + 1, min_cluster_size.value_or(root_rows));
  const Terrain terrain = survey_terrain(sites, spike_rows, executor);
  Buffer<RegionId> region_of;
  RegionGraph graph = find_regions(sites, terrain, region_of, executor);
  bridge_gaps(sites, terrain, region_of, graph, executor);

  // First without the constraints: a must-link that joins a sparse cluster to a dense one must not
  // turn it into the dense one's background.
  executor.stage("merging regions");
  const double min_rows = min_size * terrain.n_rows / sites.n_finite_rows;
  Partition partition = labels_of_sites(
      merge_regions(graph, Judge(terrain.n_rows, min_rows, false), executor), region_of, executor);
  Buffer<char> is_background = find_background(terrain, partition, executor);

  const Buffer<Link> pairs = votes_between_sites(sites, constraints, is_background, executor);
  if (!constraints.empty()) {
    add_votes(graph, region_of, pairs, executor);
    add_classes(graph, region_of, sites, constraints, is_background, executor);
    Partition clusters = merge_regions(graph, Judge(terrain.n_rows, min_rows, true), executor);
    move_regions(graph, clusters, executor);
    partition = labels_of_sites(clusters, region_of, executor);
    const Buffer<char> still_background = find_background(terrain, partition, executor);
    for (Index site = 0; site < sites.size(); ++site) is_background[site] &= still_background[site];
    rescue_known_background(sites, constraints, partition, is_background);
  }

  executor.stage("settling borders");
  move_border_sites(sites, terrain, pairs, partition, executor);
  in_parallel(sites.size(), executor, [&](Index site) {
    if (is_background[site] != 0) partition.labels[site] = kNoise;
  });
  drop_small_clusters(partition, sites, min_size, executor);
  return partition;
}

}  // namespace inkspread::semiden
