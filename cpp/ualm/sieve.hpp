// The neighbour search in many dimensions. There the lower levels of a tree hardly branch, and
// walking them finds mostly dead ends. So the walk stops early, and each target is compared with
// all cells under the cursors at once, on the low bytes of their coordinates. That passes every
// cell that the kernel covers and few others; the kernel itself has the last word.
#pragma once

#include <cstdint>
#include <vector>

#include "ualm/tree_walk.hpp"

namespace inkspread::ualm {

class Sieve {
 public:
  // The cells under some cursors, side by side. One thread's scratch space.
  class alignas(64) Batch {
    friend Sieve;
    // The cells under one cursor.
    struct Group {
      Index first_cell;
      Index size;
      Index start;  // in the batch
      const Kernel::Slice* slice;
    };
    int axis_ = 0;
    Index size_ = 0;
    Index pitch_ = 0;
    std::vector<Group> groups_;
    Buffer<std::uint8_t> bytes_;  // by axis
    Buffer<std::uint8_t> budgets_;
    Buffer<std::uint8_t> passed_;
    Buffer<std::int32_t> group_of_;
    Buffer<Label> ranks_;
    std::vector<Neighbor> found_;
  };

  // Whether a sieve can repay its making.
  static bool suits(const CellTree& targets, const CellTree& tree, const Kernel& kernel);

  // `ranks` is that of NeighborSearch, or null.
  Sieve(const CellTree& targets, const CellTree& tree, const Kernel& kernel, const Label* ranks,
        Executor& executor);

  // Fills `batch` from the cursors on `axis`, or returns false if walking on is cheaper. The
  // targets that they serve have `n_branches` different coordinates on that axis.
  bool load(int axis, const Cursors& cursors, Index n_targets, Index n_branches,
            Batch& batch) const;

  // The batch's cells that a drop on `target` covers, in rising order.
  const std::vector<Neighbor>& sift(Index target, Batch& batch) const;

 private:
  struct FlatCells {
    Index pitch = 0;
    Buffer<std::uint8_t> bytes;  // by axis, each coordinate's lowest
    CellTable exact;             // only if bytes can mistake far cells for near ones
  };

  FlatCells flatten(const CellTree& cells, Executor& executor) const;
  const FlatCells& flat_targets() const { return own_targets_.pitch > 0 ? own_targets_ : cells_; }
  void mark_near(const std::uint8_t* place, Label rank, Batch& batch) const;
  int ink_on(Index candidate, const Kernel::Slice* slice, const std::uint8_t* place,
             const Batch& batch) const;
  void drop_lookalikes(Index target, Batch& batch) const;

  const CellTree& tree_;
  const Kernel& kernel_;
  const Label* ranks_;
  bool bytes_are_exact_;
  std::uint8_t reach_;
  std::vector<std::uint8_t> budget_of_slice_;
  FlatCells cells_;
  FlatCells own_targets_;  // unless the targets are the tree's own cells
};

}  // namespace inkspread::ualm
