// Occupied cells gathered into patches of about equal weight: small where the rows are dense, and
// large where they are sparse. Their number, not the number of rows, sets the cost of what follows.
#pragma once

#include <vector>

#include "neighbors/kd_tree.hpp"
#include "ualm/auto/frame.hpp"
#include "ualm/counts.hpp"

namespace inkspread::ualm {

struct Patches {
  Points centers;  // in cells
  std::vector<double> weights;
  std::vector<double> spreads;  // the root mean square distance from the centre
  Buffer<Site> of_cell;
  double row_weight = 1;  // the weight that counts as one observation

  Index size() const { return length(weights); }
};

// There must be at least one cell.
Patches gather_patches(const Counts& counts, const Frame& frame, Executor& executor);

}  // namespace inkspread::ualm
