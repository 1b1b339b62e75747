#pragma once

#include "dbscan/range_search.hpp"
#include "dbscan/space.hpp"

namespace inkspread::dbscan {

struct Cores {
  // By node: the core sites of a leaf. Above the leaves it only tells whether there are any.
  Buffer<LeafSet> sites;
  // By site, and set only if it is not core: a Bloom filter of the leaves that hold its neighbours.
  Buffer<std::uint32_t> neighboring_leaves;

  static std::uint32_t filter_of(NodeId leaf) { return std::uint32_t{1} << leaf % 32; }
};

// A site is core if its neighbours, itself included, weigh `min_weight`. Null weights are all 1.
Cores find_cores(const Graph& graph, const Buffer<Site>& site_of_row, const double* weights,
                 double min_weight, Executor& executor);

}  // namespace inkspread::dbscan
