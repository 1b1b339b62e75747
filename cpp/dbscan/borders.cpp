#include "dbscan/borders.hpp"

#include "dbscan/nearest_core.hpp"

namespace inkspread::dbscan {

void label_borders(const Graph& graph, const Cores& cores, Buffer<Label>& labels,
                   Executor& executor) {
  executor.stage("labelling border rows");
  search_from_each_leaf(graph, executor, [&](auto& search, NodeId leaf) INKSPREAD_INLINE {
    const Site first = search.node(leaf).begin;
    const std::uint32_t* filters = &cores.neighboring_leaves[first];
    const auto passing = [&](LeafSet sites, std::uint32_t filter) INKSPREAD_INLINE {
      LeafSet passed;
      while (sites) {
        const Site offset = sites.pop();
        passed |= LeafSet::only(offset, (filters[offset] & filter) != 0);
      }
      return passed;
    };
    const LeafSet fringe = passing(search.all(leaf) - cores.sites[leaf], ~std::uint32_t{0});
    std::array<NearestCore, KdTree::kMaxLeafSize> nearest;
    for (LeafSet rest = fringe; rest;)
      nearest[rest.pop()] = {&graph.tree.sites(), graph.limit, kNoSite};
    search.walk(
        leaf, fringe,
        [&](NodeId id) INKSPREAD_INLINE {
          if (!cores.sites[id]) return LeafSet{};
          return search.node(id).is_leaf() ? passing(fringe, Cores::filter_of(id)) : fringe;
        },
        [&](NodeId other, Site query) INKSPREAD_INLINE {
          LeafSet near = search.neighbors(leaf, query, other, nearest[query].bound());
          for (near = near & cores.sites[other]; near;) {
            const Site core = search.node(other).begin + near.pop();
            nearest[query].offer(core, search.squared_distance(first + query, core));
          }
        });
    for (LeafSet rest = fringe; rest;) {
      const Site offset = rest.pop();
      if (nearest[offset].site != kNoSite) labels[first + offset] = labels[nearest[offset].site];
    }
  });
}

}  // namespace inkspread::dbscan
