#include "density/engine.hpp"

#include <cmath>

#include "base/quantile.hpp"
#include "density/borders.hpp"
#include "density/known_classes.hpp"
#include "neighbors/nearest.hpp"

namespace inkspread::density {
namespace {

constexpr Index kDensityNeighbors = 9;

// A row at the far edge of things says little about the cluster that it is nearest to.
void move_to_points(Votes& votes, const KdTree& sites, const MicroClusters& points,
                    const Graph& graph, const Density& density, Executor& executor) {
  std::vector<Site*> ends;
  for (Votes::Pair& pair : votes.pairs) ends.insert(ends.end(), {&pair.first, &pair.second});
  for (auto& known : votes.classes) ends.push_back(&known.first);
  Buffer<char> is_far(ends.size());
  for_each_nearest(
      points.tree, length(ends), executor,
      [&](Index i, double* out) {
        const Site own = points.of_site[*ends[i]];
        own >= 0 ? points.tree.sites().read(own, out) : sites.sites().read(*ends[i], out);
      },
      [&](Index i, Nearest nearest) {
        const double usual = density.radius[graph.neighbors.of(nearest.site)[graph.k() / 2]];
        const double own = std::max(std::sqrt(nearest.squared), density.radius[nearest.site]);
        is_far[i] = static_cast<char>(own > 5 * usual + points.blur);
        *ends[i] = nearest.site;
      });
  for (Index i = 0; i < length(votes.pairs); ++i) {
    if (is_far[2 * i] != 0 || is_far[2 * i + 1] != 0) votes.pairs[i].vote = 0;
  }
}

}  // namespace

ClusterTree grow_tree(const WeightedSites& sites, const Options& options, Votes votes,
                      Executor& executor) {
  ClusterTree result{find_micro_clusters(sites, executor), {0}, {0}, {}};
  const KdTree& tree = result.points.tree;
  if (tree.size() == 1) {
    result.hierarchy = {{{kNoise, 0, 0, false}}, 1, {0}};
    result.reach[0] = result.points.blur;
    return result;
  }
  const Index k = std::min(
      options.n_neighbors.value_or(std::clamp<Index>(tree.size() / 8, 2, kDensityNeighbors)),
      tree.size() - 1);
  const Graph graph = build_graph(tree, std::max(k, kGraphNeighbors), executor);
  Density density = estimate_density(graph, result.points.weights, k, executor);
  const double usual_radius = median(density.radius);
  // A sample, or points spread over a lattice, are regular by design and not by nature.
  if (result.points.is_sample || result.points.blur > 0.3 * usual_radius) {
    density.dispersion = std::max(density.dispersion, 1.0);
  }
  move_to_points(votes, sites.tree, result.points, graph, density, executor);
  const Cloud cloud{tree, tree.sites(), result.points.weights, graph, density, votes};

  Basins basins = find_basins(graph, density, executor);
  // The votes that the background heeds are those that the user gave.
  Votes spread = votes;
  if (!votes.classes.empty()) {
    const Votes none;
    const Dendrogram unaided = merge_basins(cloud.with(none), basins, executor);
    const Buffer<Label> groups = groups_after(unaided.merges, unaided.n_by_chance, basins);
    spread.classes = spread_classes(cloud, groups, basins, executor);
  }
  const Dendrogram dendrogram = merge_basins(cloud.with(spread), basins, executor);
  smooth_borders(cloud, dendrogram, basins, executor);
  const Background background = find_background(
      cloud, dendrogram, groups_after(dendrogram.merges, dendrogram.n_by_chance, basins, false),
      sites.tree.size() >= kFewSites, executor);
  result.hierarchy = condense(cloud, basins, dendrogram, background, options.least_weight);

  result.radius = std::max(usual_radius, result.points.blur);
  result.dimension = median(density.dimension);
  result.reach.resize(tree.size());
  in_parallel(tree.size(), executor, [&](Index point) {
    result.reach[point] =
        density.radius[point] * (1.5 + 4 / density.dimension[point]) + result.points.blur;
  });
  result.height = std::move(density.height);
  return result;
}

}  // namespace inkspread::density
