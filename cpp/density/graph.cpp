#include "density/graph.hpp"

#include <cassert>
#include <cmath>

#include "base/buckets.hpp"
#include "base/union_find.hpp"
#include "neighbors/nearest.hpp"

namespace inkspread::density {
namespace {

Buffer<float> find_affinities(const Neighbors& neighbors, Index size, Executor& executor) {
  const Index k = neighbors.k;
  const Index n_near = std::min<Index>(7, ceil_div(size, 8));
  Buffer<double> spacing(size);
  in_parallel(size, executor, [&](Index point) {
    const double* distances = neighbors.distances_of(point);
    spacing[point] = std::accumulate(distances, distances + n_near, 0.0) / n_near;
  });
  Buffer<float> affinities(size * k);
  in_parallel(size, executor, [&](Index point) {
    for (Index edge = point * k; edge < (point + 1) * k; ++edge) {
      const double distance = neighbors.distances[edge];
      const double squared = distance / spacing[point] * distance / spacing[neighbors.sites[edge]];
      // A Student kernel: close to a Gaussian, and never 0.
      const double root = 1 / (1 + std::min(0.15 * squared, 1e3));
      affinities[edge] = static_cast<float>(root * root * root * root);
    }
  });
  return affinities;
}

// About the shortest edge out of a component: the best from some of its members, then shortened
// by searching back and forth.
Edge find_bridge(const KdTree& tree, Buckets::List members, const Buffer<Site>& component_of,
                 const Buffer<Site>& component_of_node, Walker<>& walker) {
  constexpr Index kMostStarts = 48;
  const Site own = component_of[*members.begin()];
  Edge best{0, 0, kInfinity};
  const auto search = [&](Site from, bool outwards) {
    const auto is_excluded = [&](Site component) {
      return component >= 0 && (component == own) == outwards;
    };
    tree.sites().read(from, walker.query());
    const Nearest found = find_nearest(
        tree, walker, best.length, [&](Site site) { return is_excluded(component_of[site]); },
        [&](KdTree::NodeId node) { return is_excluded(component_of_node[node]); });
    if (found.squared >= best.length) return false;
    best = {outwards ? from : found.site, outwards ? found.site : from, found.squared};
    return true;
  };
  const Index step = std::max<Index>(4, ceil_div(members.size(), kMostStarts));
  for (Index i = 0; i < members.size(); i += step) search(members.begin()[i], true);
  while (search(best.to, false) && search(best.from, true)) {
  }
  best.length = std::sqrt(best.length);
  return best;
}

// Boruvka's algorithm on the connected components.
std::vector<Edge> find_bridges(const KdTree& tree, const Neighbors& neighbors, Executor& executor) {
  UnionFind<Site> sets(tree.size());
  in_order(tree.size(), executor, [&](Index point) {
    for (Index i = 0; i < neighbors.k; ++i) sets.unite(point, neighbors.of(point)[i]);
  });
  std::vector<Edge> bridges;
  Buffer<Site> component_of(tree.size());
  for (;;) {
    Site count = 0;
    for (Site point = 0; point < tree.size(); ++point) {
      const Site first = sets.find(point);
      component_of[point] = first == point ? count++ : component_of[first];
    }
    if (count == 1) return bridges;
    const Buckets members(tree.size(), count, executor,
                          [&](Index point) { return component_of[point]; });
    const Buffer<Site> of_node =
        tree.fold(component_of, [](Site one, Site other) { return one == other ? one : -1; });
    std::vector<Edge> found(count);
    executor.for_each_range(count, 4, [&](Index begin, Index end, int) {
      Walker<> walker(tree);
      for (Index i = begin; i < end; ++i) {
        found[i] = find_bridge(tree, members[i], component_of, of_node, walker);
      }
    });
    for (const Edge& edge : found) {
      assert(component_of[edge.from] != component_of[edge.to]);
      if (sets.find(edge.from) != sets.find(edge.to)) bridges.push_back(edge);
      sets.unite(edge.from, edge.to);
    }
  }
}

}  // namespace

Graph build_graph(const KdTree& tree, Index k, Executor& executor) {
  assert(tree.size() >= 2);
  executor.stage("finding neighbours");
  Graph graph{nearest_neighbors(tree, k, executor), {}, {}};
  graph.affinities = find_affinities(graph.neighbors, tree.size(), executor);
  graph.bridges = find_bridges(tree, graph.neighbors, executor);
  return graph;
}

}  // namespace inkspread::density
