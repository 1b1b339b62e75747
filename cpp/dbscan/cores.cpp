#include "dbscan/cores.hpp"

#include <cmath>

namespace inkspread::dbscan {
namespace {

// Weights are rounded up to multiples of min_weight's last bit. Their sums are then exact until
// they pass it, so the order of the terms never matters.
class Weights {
 public:
  Weights(const KdTree& tree, const Buffer<Site>& site_of_row, const double* weights,
          double min_weight, Executor& executor)
      : tree_(tree), by_node_(tree.nodes().size()), is_unit_(tree.nodes().size(), 1) {
    if (weights == nullptr && tree.size() == length(site_of_row)) {
      for (Index id = 0; id < length(by_node_); ++id)
        by_node_[id] = tree.nodes()[id].end - tree.nodes()[id].begin;
      return;
    }
    const double step = std::ldexp(1.0, std::min(0, std::ilogb(min_weight) - 52));
    by_site_.assign(tree.size(), 0);
    in_order(length(site_of_row), executor, [&](Index row) {
      if (site_of_row[row] == kNoSite) return;
      by_site_[site_of_row[row]] += weights ? std::ceil(weights[row] / step) * step : 1;
    });
    by_node_ = tree.fold(by_site_, std::plus<>());
    for (const NodeId leaf : tree.leaves()) {
      is_unit_[leaf] = std::all_of(by_site_.begin() + tree.nodes()[leaf].begin,
                                   by_site_.begin() + tree.nodes()[leaf].end,
                                   [](double weight) { return weight == 1; });
    }
  }

  INKSPREAD_INLINE double of(NodeId id) const { return by_node_[id]; }

  INKSPREAD_INLINE double of(NodeId leaf, LeafSet sites) const {
    if (is_unit_[leaf]) return sites.size();
    double sum = 0;
    while (sites) sum += by_site_[tree_.nodes()[leaf].begin + sites.pop()];
    return sum;
  }

 private:
  const KdTree& tree_;
  Buffer<double> by_site_;
  Buffer<double> by_node_;
  Buffer<std::uint8_t> is_unit_;
};

// Sites in a clique that is heavy enough are core, without one distance taken.
template <class Search>
INKSPREAD_INLINE inline bool is_in_heavy_clique(const Search& search, NodeId leaf,
                                                const Weights& weights, double min_weight) {
  NodeId id = leaf;
  while (id != 0 && weights.of(id) < min_weight) id = search.node(id).parent;
  return weights.of(id) >= min_weight && search.are_all_neighbors(leaf, id);
}

}  // namespace

Cores find_cores(const Graph& graph, const Buffer<Site>& site_of_row, const double* row_weights,
                 double min_weight, Executor& executor) {
  executor.stage("finding core rows");
  const KdTree& tree = graph.tree;
  const Weights weights(tree, site_of_row, row_weights, min_weight, executor);
  Cores cores{Buffer<LeafSet>(tree.nodes().size()), Buffer<std::uint32_t>(tree.size())};
  search_from_each_leaf(graph, executor, [&](auto& search, NodeId leaf) INKSPREAD_INLINE {
    cores.sites[leaf] = search.all(leaf);
    if (is_in_heavy_clique(search, leaf, weights, min_weight)) return;
    const Site first = search.node(leaf).begin;
    LeafSet light = search.all(leaf);
    std::array<double, KdTree::kMaxLeafSize> totals;
    std::uint32_t* filters = &cores.neighboring_leaves[first];
    std::fill_n(totals.begin(), light.size(), 0);
    std::fill_n(filters, light.size(), 0);
    const auto add = [&](Site query, double weight, std::uint32_t filter) INKSPREAD_INLINE {
      filters[query] |= filter;
      totals[query] += weight;
      light = light - LeafSet::only(query, totals[query] >= min_weight);
    };
    search.walk(
        leaf, light,
        [&](NodeId id) INKSPREAD_INLINE {
          if (!search.are_all_neighbors(leaf, id)) return light;
          for (LeafSet rest = light; rest;) add(rest.pop(), weights.of(id), ~std::uint32_t{0});
          return LeafSet{};
        },
        [&](NodeId other, Site query) INKSPREAD_INLINE {
          const LeafSet near = search.neighbors(leaf, query, other, graph.limit);
          const bool has_others = near.size() > (other == leaf);
          add(query, weights.of(other, near), Cores::filter_of(other) * has_others);
        });
    cores.sites[leaf] = search.all(leaf) - light;
  });
  for (Index id = length(tree.nodes()) - 1; id > 0; --id)
    cores.sites[tree.nodes()[id].parent] |= cores.sites[id];
  return cores;
}

}  // namespace inkspread::dbscan
