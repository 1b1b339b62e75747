#include "semiden/robust.hpp"

#include "neighbors/nearest.hpp"
#include "semiden/enforce.hpp"

namespace inkspread::semiden {
namespace {

using density::Hierarchy;

density::Votes collect_votes(const Sites& sites, const Constraints& constraints) {
  const auto site_of = [&](Index member) {
    return sites.of_row[constraints.members()[member].row];
  };
  density::Votes votes;
  for (const int vote : {1, -1}) {
    for (const auto pair : vote > 0 ? constraints.must_links() : constraints.cannot_links()) {
      const auto [first, second] = std::minmax({site_of(pair.first), site_of(pair.second)});
      if (first != second) votes.pairs.push_back({first, second, vote});
    }
  }
  for (Index member = 0; member < length(constraints.members()); ++member) {
    const ClassId known = constraints.members()[member].known_class;
    if (known != kNoClass) votes.classes.emplace_back(site_of(member), known);
  }
  // In the order of the sites, so that the order of the rows cannot matter.
  std::sort(votes.pairs.begin(), votes.pairs.end(), [](const auto& one, const auto& other) {
    return std::tie(one.first, one.second, one.vote) <
           std::tie(other.first, other.second, other.vote);
  });
  std::sort(votes.classes.begin(), votes.classes.end());
  return votes;
}

// A site that was not drawn as a point takes the nearest one, if that is in reach.
void locate_sites(const KdTree& sites, RobustTree& result, Executor& executor) {
  Buffer<Site>& nearest_point = result.tree.points.of_site;
  result.of_site = nearest_point;
  Buffer<Site> others;
  for (Site site = 0; site < sites.size(); ++site) {
    if (nearest_point[site] < 0) others.push_back(site);
  }
  for_each_nearest(
      result.tree.points.tree, length(others), executor,
      [&](Index i, double* out) { sites.sites().read(others[i], out); },
      [&](Index i, Nearest nearest) {
        const double reach = result.tree.reach[nearest.site];
        nearest_point[others[i]] = nearest.site;
        result.of_site[others[i]] = nearest.squared <= reach * reach ? nearest.site : -1;
      });
}

void prune_by_rows(RobustTree& result, double least) {
  result.weights.assign(result.tree.hierarchy.leaf_of.size(), 0);
  for (const Label point : result.of_row) {
    if (point >= 0) ++result.weights[point];
  }
  result.tree.hierarchy.prune(result.weights, least);
}

// Makes room for clusters, with no points yet, at the end of the default cut.
void add_default_clusters(Hierarchy& tree, Index count) {
  const auto shift = [&](Label& cluster) { cluster += cluster >= tree.n_default ? count : 0; };
  for (density::Split& split : tree.splits) shift(split.parent);
  std::for_each(tree.leaf_of.begin(), tree.leaf_of.end(), shift);
  tree.splits.insert(tree.splits.begin() + tree.n_default, count, {0, 0, std::nan(""), false});
  tree.n_default += count;
  if (tree.size() > 0) tree.splits[0].parent = kNoise;
}

// Puts all rows of a group in one leaf, under the cluster that `enforce` gives it, so that no finer
// cut parts them.
void pin_groups(const Sites& sites, const Constraints& constraints, RobustTree& result,
                Executor& executor) {
  Hierarchy& tree = result.tree.hierarchy;
  const auto leaf_at = [&](Label point) { return point < 0 ? kNoise : tree.leaf_of[point]; };
  std::vector<Label> holders = tree.cut(tree.n_default);
  const auto holder_of = [&](Label leaf) { return leaf == kNoise ? kNoise : holders[leaf]; };
  Partition partition{Buffer<Label>(sites.size()), tree.n_default};
  for (Index site = 0; site < sites.size(); ++site) {
    partition.labels[site] = holder_of(leaf_at(result.of_site[site]));
  }
  const std::vector<Label> clusters =
      enforce(constraints, sites, sites.neighbors.k, partition, executor);
  add_default_clusters(tree, partition.n_clusters - tree.n_default);
  holders = tree.cut(tree.n_default);

  std::vector<Label> leaves = clusters;
  std::vector<Site> anchors(clusters.size());
  Buffer<Site> places;
  for (Index group = 0; group < constraints.n_groups(); ++group) {
    constraints.find_sites_of(group, sites, places, executor);
    const auto is_home = [&](Site site) {
      return holder_of(leaf_at(result.of_site[site])) == clusters[group];
    };
    const auto home = std::find_if(places.begin(), places.end(), is_home);
    anchors[group] = home == places.end() ? places[0] : *home;
    if (home != places.end() && clusters[group] != kNoise)
      leaves[group] = leaf_at(result.of_site[*home]);
  }
  std::vector<Label> own_point(clusters.size(), -1);
  for (const auto& member : constraints.members()) {
    const Site site = sites.of_row[member.row];
    Label& point = result.of_row[member.row];
    if (leaf_at(point) == leaves[member.group]) continue;
    if (own_point[member.group] < 0) {
      own_point[member.group] = static_cast<Label>(tree.leaf_of.size());
      tree.leaf_of.push_back(leaves[member.group]);
      result.copied_points.push_back(result.tree.points.of_site[anchors[member.group]]);
    }
    point = own_point[member.group];
    if (partition.labels[site] == clusters[member.group]) result.of_site[site] = point;
  }
}

// Also keeps the clusters that constraints need from turning into noise in coarser cuts.
Index find_least_count(const Constraints& constraints, RobustTree& result) {
  Hierarchy& tree = result.tree.hierarchy;
  const std::vector<Label> holders = tree.cut(tree.n_default);
  const auto cluster_of = [&](Index member) {
    const Label point = result.of_row[constraints.members()[member].row];
    return point < 0 || tree.leaf_of[point] == kNoise ? kNoise : holders[tree.leaf_of[point]];
  };
  std::vector<char> is_needed(tree.n_default, 0);
  std::vector<char> has_class(tree.n_default, 0);
  for (Index member = 0; member < length(constraints.members()); ++member) {
    const Index group = constraints.members()[member].group;
    if (constraints.needs_cluster(group)) is_needed[cluster_of(member)] = 1;
    if (constraints.class_of(group) != kNoClass) has_class[cluster_of(member)] = 1;
  }
  Index n_least = 1;
  for (Index cluster = tree.n_default - 1; cluster > 0; --cluster) {
    density::Split& split = tree.splits[cluster];
    if (is_needed[cluster] == 0) continue;
    if (has_class[cluster] != 0 && has_class[split.parent] != 0)
      n_least = std::max(n_least, cluster + 1);
    split.is_detached = false;
    is_needed[split.parent] = 1;
    has_class[split.parent] |= has_class[cluster];
  }
  for (const auto pair : constraints.cannot_links()) {
    Label one = cluster_of(pair.first);
    Label other = cluster_of(pair.second);
    // The later of the two joins its parent first.
    while (std::min(one, other) != kNoise && std::max(one, other) >= n_least) {
      if (one < other) std::swap(one, other);
      const density::Split& split = tree.splits[one];
      if (!split.is_detached && split.parent == other) n_least = one + 1;
      one = split.is_detached ? kNoise : split.parent;
    }
  }
  return n_least;
}

}  // namespace

RobustTree grow_robust_tree(const Sites& sites, const Constraints& constraints,
                            const std::vector<double>& steps, const density::Options& options,
                            Executor& executor) {
  const Buffer<double> weights(sites.repeats.begin(), sites.repeats.end());
  RobustTree result{density::grow_tree({sites.tree, weights, steps}, options,
                                       collect_votes(sites, constraints), executor),
                    {},
                    {},
                    {}};
  locate_sites(sites.tree, result, executor);
  result.of_row = sites.for_rows(result.of_site, -1, executor);
  prune_by_rows(result, options.least_weight.value_or(0));
  if (constraints.empty()) return result;
  pin_groups(sites, constraints, result, executor);
  prune_by_rows(result, 0);
  result.n_least = find_least_count(constraints, result);
  return result;
}

}  // namespace inkspread::semiden
