#pragma once

#include "neighbors/knn.hpp"

namespace inkspread {

// Fills in `neighbors` for a tree of four columns or more. All sites of one leaf walk the tree
// together, so that each leaf is scanned while it is in the cache. Where boxes prune nothing, this
// is blocked brute force.
void search_by_blocks(const KdTree& tree, Index scope, Neighbors& neighbors, Executor& executor);

}  // namespace inkspread
