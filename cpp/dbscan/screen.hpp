// With many columns boxes prune little, and the search is mostly a product of matrices. This takes
// it in single precision, and rules out for certain most pairs that are not neighbours. Unlike
// Sketch it serves one fixed radius, so all leaves can share a frame and queries go in batches.
#pragma once

#include <array>

#include "dbscan/leaf_set.hpp"

namespace inkspread::dbscan {

class Screen {
 public:
  static constexpr Index kBatch = 4;

  // `limit` is the squared radius.
  Screen(const KdTree& tree, double limit, Executor& executor);

  // For each query, the sites of the leaf that may be its neighbours.
  std::array<LeafSet, kBatch> suspects(KdTree::NodeId leaf,
                                       const std::array<Site, kBatch>& queries) const;

 private:
  static constexpr Index kLanes = 16;

  struct alignas(64) Lanes : std::array<float, kLanes> {};

  const KdTree& tree_;
  // Each site as its columns and then a threshold, in units of the radius.
  Index width_;
  Buffer<float> rows_;
  // The same for each leaf in groups of kLanes sites, column by column.
  Buffer<Lanes> groups_;
  Buffer<Index> first_group_;  // By node.
};

}  // namespace inkspread::dbscan
