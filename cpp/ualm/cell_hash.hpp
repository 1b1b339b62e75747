// Counts cells in any place, in the order in which they first appear.
#pragma once

#include <cstdint>

#include "ualm/counts.hpp"

namespace inkspread::ualm {

class CellHash {
 public:
  explicit CellHash(int dims) : cells(dims) {}

  static std::uint32_t hash(const Coord* cell, int dims) {
    std::uint64_t mixed = 0;
    for (int axis = 0; axis < dims; ++axis) {
      mixed = (mixed ^ mixed >> 29) + static_cast<std::uint64_t>(cell[axis]);
      mixed *= 0x9E3779B97F4A7C15;
    }
    return static_cast<std::uint32_t>(mixed >> 32);
  }

  // Must come before that many calls of add(). Growing a large table polls `executor` for Ctrl-C.
  void make_room(Index n_new, Executor* executor = nullptr) {
    const Index needed = checked_cell_count(size_ + n_new);
    if (2 * needed > length(slots_)) grow(needed, executor);
    cells.resize(needed);
    tallies.resize(needed);
  }

  void prefetch(std::uint32_t hash) const { prefetch_memory(&slots_[home(hash)]); }

  // Returns the cell's position in `cells`.
  CellId add(const Coord* cell, std::uint32_t hash, Tally weight) {
    for (std::size_t at = home(hash);; at = following(at)) {
      const Slot slot = slots_[at];
      if (slot.id == kNoCell) {
        slots_[at] = {hash, size_};
        cells.set(size_, cell);
        tallies[size_] = weight;
        return size_++;
      }
      if (slot.hash == hash && compare_cells(cells[slot.id], cell, cells.width) == 0) {
        tallies[slot.id] += weight;
        return slot.id;
      }
    }
  }

  Index size() const { return size_; }

  // Valid up to size().
  CellTable cells;
  Buffer<Tally> tallies;

 private:
  struct Slot {
    std::uint32_t hash;
    CellId id;
  };

  // The hash's top bits, so that growing moves through both tables in order.
  std::size_t home(std::uint32_t hash) const { return hash * std::uint64_t{slots_.size()} >> 32; }
  std::size_t following(std::size_t at) const { return (at + 1) & (slots_.size() - 1); }

  void grow(Index needed, Executor* executor) {
    const auto poll = [&] {
      if (executor != nullptr) executor->checkpoint();
    };
    Index capacity = 16;
    while (capacity < 4 * needed && capacity < Index{1} << 32) capacity *= 2;
    const Buffer<Slot> old = std::exchange(slots_, Buffer<Slot>(capacity, Slot{0, kNoCell}));
    for (const Slot& slot : old) {
      if ((&slot - old.data()) % (1 << 18) == 0) poll();
      if (slot.id == kNoCell) continue;
      std::size_t at = home(slot.hash);
      while (slots_[at].id != kNoCell) at = following(at);
      slots_[at] = slot;
    }
    cells.coords.reserve(capacity / 2 * cells.width);
    poll();
    tallies.reserve(capacity / 2);
  }

  Buffer<Slot> slots_;
  CellId size_ = 0;
};

}  // namespace inkspread::ualm
