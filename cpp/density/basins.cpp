#include "density/basins.hpp"

#include <cmath>

#include "base/union_find.hpp"

namespace inkspread::density {

Basins find_basins(const Graph& graph, const Density& density, Executor& executor) {
  const Index size = length(density.height);
  // Short steps keep a basin on one side of any border.
  constexpr float kLeastAffinity = 0.2F;
  const auto n_steps = std::min<Index>({graph.k(), 5, 2 + std::ilogb(size) * 3 / 5});
  UnionFind<Site> sets(size);
  in_order(size, executor, [&](Index point) {
    for (Index i = 0; i < n_steps && graph.affinities_of(point)[i] > kLeastAffinity; ++i) {
      const Site other = graph.neighbors.of(point)[i];
      if (std::pair(density.height[other], other) > std::pair(density.height[point], Site(point))) {
        sets.unite(static_cast<Site>(point), other);
        break;
      }
    }
  });
  Basins basins{Buffer<Label>(size), 0};
  for (Site point = 0; point < size; ++point) {
    const Site first = sets.find(point);
    basins.of_point[point] = first == point ? Label(basins.count++) : basins.of_point[first];
  }
  return basins;
}

}  // namespace inkspread::density
