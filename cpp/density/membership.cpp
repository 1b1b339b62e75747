#include "density/membership.hpp"

#include "density/graph.hpp"

namespace inkspread::density {

Voters voters_of(const Rows& points, Executor& executor) {
  Points copy(points.n_rows, points.n_columns);
  points.read_columns(0, points.n_rows, copy.column(0), copy.pitch());
  Buffer<Site> site_of;
  const KdTree tree(std::move(copy), site_of, executor);
  if (tree.size() < 2) return {};
  Buffer<Site> point_at(tree.size());
  for (auto point = static_cast<Site>(points.n_rows); point-- > 0;)
    point_at[site_of[point]] = point;
  const Graph graph = build_graph(tree, kGraphNeighbors, executor);
  Voters voters{graph.k(), {}, {}};
  for (const Site site : site_of) {
    for (Index i = 0; i < graph.k(); ++i) {
      voters.points.push_back(point_at[graph.neighbors.of(site)[i]]);
      voters.weights.push_back(graph.affinities_of(site)[i]);
    }
  }
  return voters;
}

}  // namespace inkspread::density
