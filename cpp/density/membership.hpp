// Soft membership: a point belongs to each cluster by the share of its neighbours that do.
#pragma once

#include "base/rows.hpp"
#include "neighbors/kd_tree.hpp"

namespace inkspread::density {

// For each point, `count` neighbours and the weight of each one's vote.
struct Voters {
  Index count = 0;
  Buffer<Site> points;
  Buffer<float> weights;
};

Voters voters_of(const Rows& points, Executor& executor);

}  // namespace inkspread::density
