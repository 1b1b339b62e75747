// Step 4: connected components of the kept cells (Eq. 11).
#pragma once

#include <memory>

#include "ualm/cell_tree.hpp"
#include "ualm/kernel.hpp"

namespace inkspread::ualm {

enum class Connectivity { kFull, kFace };

// The region of a cell that an automatic cut has found to be noise, which step 6 must leave so.
constexpr Label kBackground = -2;

// Kept cells with their ink, divided into the candidates for clusters. Where a tie has to be
// broken, the lower region wins.
struct Regions {
  std::shared_ptr<const Field> ink;
  Buffer<Label> of_cell;  // below the number of cells, or kNoise or kBackground

  // Throws unless that holds. For regions that come from outside.
  void validate() const;
};

// Regions are numbered in the order of their first cells.
Regions label_components(std::shared_ptr<const Field> ink, Connectivity connectivity,
                         Executor& executor);

// The same, with two cells connected if a drop on one reaches the other.
Regions label_within_reach(std::shared_ptr<const Field> ink, const Kernel& kernel,
                           Executor& executor);

}  // namespace inkspread::ualm
