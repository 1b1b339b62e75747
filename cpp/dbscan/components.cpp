// A dual-tree traversal from the leaves up. Once all core sites of a node are known to be
// connected, one site stands for them, and one edge to another such node settles the pair.
#include "dbscan/components.hpp"

#include <atomic>
#include <utility>

#include "base/concurrent_union_find.hpp"
#include "dbscan/nearest_core.hpp"

namespace inkspread::dbscan {
namespace {

using Pairs = std::vector<std::pair<NodeId, NodeId>>;

class Linker {
 public:
  Linker(const Graph& graph, const Cores& cores, Executor& executor)
      : graph_(graph),
        nodes_(graph.tree.nodes()),
        cores_(cores.sites),
        sets_(graph.tree.size(), executor),
        delegates_(nodes_.size()) {
    for (std::atomic<Site>& delegate : delegates_)
      delegate.store(kNoSite, std::memory_order_relaxed);
  }

  // A flood fill. No other thread may be at this leaf's sites.
  template <class Search>
  INKSPREAD_INLINE void link_leaf(Search& search, NodeId leaf) {
    const Site first = nodes_[leaf].begin;
    const bool is_clique = search.are_all_neighbors(leaf, leaf);
    Site seed = kNoSite;
    Index n_seeds = 0;
    if (!is_clique) search.approach(leaf, cores_[leaf], leaf);
    for (LeafSet unseen = cores_[leaf]; unseen; ++n_seeds) {
      const Site offset = unseen.pop();
      seed = first + offset;
      for (LeafSet frontier = LeafSet::only(offset, true); frontier && unseen;) {
        const Site query = frontier.pop();
        LeafSet found =
            is_clique ? unseen : search.neighbors(leaf, query, leaf, graph_.limit) & unseen;
        unseen = unseen - found;
        frontier |= found;
        while (found) sets_.attach(first + found.pop(), seed);
      }
    }
    if (n_seeds == 1) delegates_[leaf].store(seed, std::memory_order_relaxed);
  }

  // Unites the ends of all edges between the two nodes of each pair, from the last pair on.
  template <class Search>
  INKSPREAD_INLINE void link_pairs(Search& search, Pairs& pending) {
    while (!pending.empty()) {
      auto [one, other] = pending.back();
      pending.pop_back();
      search.stay_interruptible();
      if (!cores_[one] || !cores_[other] || search.squared_gap(one, other) > graph_.limit) continue;
      const Site one_root = common_root(one);
      const Site other_root = common_root(other);
      if (one_root != kNoSite && one_root == other_root) continue;
      if (nodes_[one].is_leaf() && nodes_[other].is_leaf()) {
        if (other_root == kNoSite) std::swap(one, other);
        link_leaves(search, one, other);
        continue;
      }
      if (size(one) < size(other) ? !nodes_[other].is_leaf() : nodes_[one].is_leaf())
        std::swap(one, other);
      const NodeId left = nodes_[one].left;
      const bool right_first =
          search.squared_gap(left + 1, other) < search.squared_gap(left, other);
      pending.emplace_back(left + !right_first, other);
      pending.emplace_back(left + right_first, other);
    }
  }

  Components finish(Executor& executor) {
    const KdTree& tree = graph_.tree;
    const Buffer<NodeId>& leaves = tree.leaves();
    Components found{Buffer<Label>(tree.size()), {}};
    // Until the components are numbered, each is known by its root.
    executor.for_each_range(length(leaves), 256, [&](Index begin, Index end, int) {
      for (Index i = begin; i < end; ++i) find_roots(leaves[i], found.labels.data());
    });
    Buffer<Label> label_of_root(tree.size());
    in_order(length(leaves), executor, [&](Index i) {
      const NodeId leaf = leaves[i];
      for (LeafSet rest = cores_[leaf]; rest;) {
        const Site site = nodes_[leaf].begin + rest.pop();
        const Site root = found.labels[site];
        if (root == site) {
          label_of_root[root] = static_cast<Label>(found.least_sites.size());
          found.least_sites.push_back(site);
        }
        Site& least = found.least_sites[label_of_root[root]];
        if (precedes(tree.sites(), site, least)) least = site;
        if (delegate(leaf) != kNoSite && tree.sites().column(0)[least] < tree.box(leaf)[0]) break;
      }
    });
    look_up(found.labels, label_of_root, executor);
    return found;
  }

 private:
  INKSPREAD_INLINE Index size(NodeId id) const { return nodes_[id].end - nodes_[id].begin; }
  INKSPREAD_INLINE Site delegate(NodeId id) const {
    return delegates_[id].load(std::memory_order_relaxed);
  }

  // The root of all core sites of a node, or kNoSite if they are not known to have the same.
  Site common_root(NodeId id) {
    if (delegate(id) != kNoSite) return sets_.find(delegate(id));
    Site root = kNoSite;
    const auto agrees = [&](Site site) {
      if (site == kNoSite) return false;
      if (root == kNoSite) root = sets_.find(site);
      return sets_.find(site) == root;
    };
    if (const NodeId left = nodes_[id].left; left != 0) {
      for (const NodeId child : {left, left + 1}) {
        if (cores_[child] && !agrees(delegate(child))) return kNoSite;
      }
    } else {
      for (LeafSet rest = cores_[id]; rest;) {
        if (!agrees(nodes_[id].begin + rest.pop())) return kNoSite;
      }
    }
    delegates_[id].store(root, std::memory_order_relaxed);
    return root;
  }

  void find_roots(NodeId leaf, Site* roots) {
    const Site common = common_root(leaf);
    const bool is_solid = !(LeafSet::below(size(leaf)) - cores_[leaf]) && common != kNoSite;
    std::fill_n(roots + nodes_[leaf].begin, size(leaf), is_solid ? common : kNoSite);
    for (LeafSet rest = cores_[leaf]; rest && !is_solid;) {
      const Site site = nodes_[leaf].begin + rest.pop();
      roots[site] = sets_.find(site);
    }
  }

  template <class Search>
  INKSPREAD_INLINE void link_leaves(Search& search, NodeId one, NodeId other) {
    const Site target = delegate(other);
    LeafSet queries = cores_[one];
    // Where distances cost most, those that would find nothing new are left out beforehand.
    for (LeafSet rest = queries; rest && target != kNoSite && graph_.screen;) {
      const Site query = rest.pop();
      queries = queries -
                LeafSet::only(query, sets_.find(nodes_[one].begin + query) == sets_.find(target));
    }
    for (queries = search.approach(one, queries, other); queries;) {
      const Site query = queries.pop();
      const Site site = nodes_[one].begin + query;
      if (target != kNoSite && sets_.find(site) == sets_.find(target)) continue;
      LeafSet found = search.neighbors(one, query, other, graph_.limit) & cores_[other];
      if (target == kNoSite) {
        while (found) sets_.unite(site, nodes_[other].begin + found.pop());
      } else if (found) {
        sets_.unite(site, target);
        if (delegate(one) != kNoSite) return;
      }
    }
  }

  const Graph& graph_;
  const Buffer<KdTree::Node>& nodes_;
  const Buffer<LeafSet>& cores_;
  ConcurrentUnionFind sets_;
  // By node: a site connected to all its core sites, or kNoSite if none is known.
  Buffer<std::atomic<Site>> delegates_;
};

// The highest nodes that are small enough to be one task.
Buffer<NodeId> find_subtrees(const KdTree& tree) {
  const Index most = std::max<Index>(tree.size() / 128, tree.n_columns() <= 3 ? 2048 : 512);
  const auto is_small = [&](Index id) {
    return tree.nodes()[id].end - tree.nodes()[id].begin <= most;
  };
  Buffer<NodeId> subtrees;
  for (NodeId id = 0; id < length(tree.nodes()); ++id) {
    if (is_small(id) && (id == 0 || !is_small(tree.nodes()[id].parent))) subtrees.push_back(id);
  }
  return subtrees;
}

}  // namespace

Components connect_cores(const Graph& graph, const Cores& cores, Executor& executor) {
  executor.stage("linking core rows");
  Linker linker(graph, cores, executor);
  search_from_each_leaf(graph, executor, [&](auto& search, NodeId leaf) INKSPREAD_INLINE {
    linker.link_leaf(search, leaf);
  });
  const Buffer<NodeId> subtrees = find_subtrees(graph.tree);
  // First the edges inside each subtree, the deepest siblings first, and then those between them.
  for (const bool inside : {true, false}) {
    search_from_each(subtrees, 1, graph, executor, [&](auto& search, NodeId top) INKSPREAD_INLINE {
      Pairs pairs;
      const auto add_children = [&](NodeId id) {
        if (const NodeId left = search.node(id).left; left != 0) pairs.emplace_back(left, left + 1);
      };
      if (inside) {
        add_children(top);
        for (Index i = 0; i < length(pairs); ++i) {
          add_children(pairs[i].first);
          add_children(pairs[i].second);
        }
      } else {
        for (NodeId id = top; id != 0; id = search.node(id).parent) {
          if (KdTree::sibling(id) < id) pairs.emplace_back(top, KdTree::sibling(id));
        }
        std::reverse(pairs.begin(), pairs.end());
      }
      linker.link_pairs(search, pairs);
    });
  }
  return linker.finish(executor);
}

}  // namespace inkspread::dbscan
