// The neighbour search on a surface in three dimensions, such as a scan or the globe. There a line
// holds a cell or two, and walking the lines is mostly mispredicted branches. So the planes within
// reach are merged into one list, sorted by the middle axis, and a target scans one stretch of it.
#pragma once

#include <cstdint>
#include <vector>

#include "ualm/tree_walk.hpp"

namespace inkspread::ualm {

class Slab {
 public:
  // The cells near one plane of targets. One thread's scratch space.
  class alignas(64) Batch {
    friend Slab;
    struct Candidate {
      Coord last;
      std::int32_t key;  // with a target's own subtracted, where its line's ink is in the table
      CellId cell;
    };
    Coord first_middle_ = 0;
    std::vector<std::int32_t> starts_;  // by middle coordinate, in `candidates_`
    Buffer<Candidate> candidates_;
    Buffer<Neighbor> found_;
  };

  // Whether a slab can repay its making.
  static bool suits(const CellTree& targets, const CellTree& tree, const Kernel& kernel);

  Slab(const CellTree& targets, const CellTree& tree, const Kernel& kernel, Executor& executor);

  // Fills `batch` for the targets [first, last) of one plane, from the cursors on the middle axis.
  // Returns false if walking on is cheaper.
  bool load(Index first, Index last, Cursors& planes, Batch& batch) const;

  // Calls collector.add(cell, ink) for the batch's cells that a drop on `target` covers.
  template <class Collector>
  void scan(Index target, Batch& batch, Collector& collector) const {
    const Index count = find(target, batch);
    const Neighbor* const found = batch.found_.data();
    for (Index i = 0; i < count; ++i) collector.add(found[i].cell, found[i].ink);
  }

 private:
  const Buffer<Coord>& target_middles() const {
    return own_targets_.empty() ? middles_ : own_targets_;
  }
  Index find(Index target, Batch& batch) const;

  const CellTree& targets_;
  const CellTree& tree_;
  const Kernel& kernel_;
  Coord reach_;
  // By slice and by offset on the middle and the last axis. Each row ends with a 0 for far cells.
  std::vector<std::int32_t> ink_;
  Buffer<Coord> middles_;      // by cell of the tree
  Buffer<Coord> own_targets_;  // the same by target, unless those are the tree's own cells
};

}  // namespace inkspread::ualm
