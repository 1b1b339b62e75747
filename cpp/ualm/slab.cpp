#include "ualm/slab.hpp"

#include <algorithm>
#include <numeric>

namespace inkspread::ualm {
namespace {

constexpr Coord kMaxReach = 5;
constexpr Index kLongLine = 6;
// A row of the table of ink has every offset on the last axis, and one entry for all beyond.
constexpr Index kSide = 2 * kMaxReach + 1;
constexpr Index kPitch = kSide + 1;
// What walking the lines costs per target, in cells loaded and in cells scanned.
constexpr Index kMostLoaded = 64;
constexpr Index kMostScanned = 400;

Buffer<Coord> middle_coords(const CellTree& cells, Executor& executor) {
  Buffer<Coord> middles(cells.size());
  executor.for_each_range(cells.size(), kCellGrain, [&](Index first, Index last, int) {
    cells.for_each_line(first, last, [&](const Coord* prefix, Index begin, Index end) {
      std::fill(middles.begin() + begin, middles.begin() + end, prefix[1]);
    });
  });
  return middles;
}

std::vector<std::int32_t> ink_table(const Kernel& kernel) {
  std::vector<std::int32_t> ink(kernel.first_row() * kSide * kPitch, 0);
  for (Index number = 1; number < kernel.first_row(); ++number) {
    const Kernel::Slice& plane = kernel.slices()[number];
    for (Coord across = -plane.reach; across <= plane.reach; ++across) {
      const Kernel::Slice& line = kernel.slices()[kernel.entries(plane)[std::abs(across)]];
      std::int32_t* middle = &ink[(number * kSide + kMaxReach + across) * kPitch + kMaxReach];
      for (Coord along = -line.reach; along <= line.reach; ++along) {
        middle[along] = kernel.entries(line)[std::abs(along)];
      }
    }
  }
  return ink;
}

}  // namespace

bool Slab::suits(const CellTree& targets, const CellTree& tree, const Kernel& kernel) {
  return tree.dims() == 3 && targets.dims() == 3 && kernel.dims() == 3 && kernel.n_cells() > 32 &&
         kernel.longest_reach() <= kMaxReach && targets.size() > tree.size() / kMostLoaded &&
         tree.size() < kLongLine * length(tree.coords(1));
}

Slab::Slab(const CellTree& targets, const CellTree& tree, const Kernel& kernel, Executor& executor)
    : targets_(targets),
      tree_(tree),
      kernel_(kernel),
      reach_(kernel.longest_reach()),
      ink_(ink_table(kernel)),
      middles_(middle_coords(tree, executor)),
      own_targets_(&targets == &tree ? Buffer<Coord>() : middle_coords(targets, executor)) {}

bool Slab::load(Index first, Index last, Cursors& planes, Batch& batch) const {
  const Coord* const places = target_middles().data();
  const Coord low = places[first] - reach_;
  const Coord high = places[last - 1] + reach_;
  const Index most_loaded = kMostLoaded * (last - first);
  if (high - most_loaded > low) return false;

  const Coord* const lines = tree_.coords(1).data();
  const Index* const cells = tree_.starts(2).data();
  Index size = 0;
  for (Cursor& plane : planes) {
    plane.at = std::lower_bound(lines + plane.at, lines + plane.end, low) - lines;
    plane.end = std::upper_bound(lines + plane.at, lines + plane.end, high) - lines;
    size += cells[plane.end] - cells[plane.at];
  }
  if (size > most_loaded) return false;

  // A counting sort. Counts go in two places on, so that filling leaves each start in its own.
  batch.first_middle_ = low;
  batch.starts_.assign(high - low + 3, 0);
  std::int32_t* const starts = batch.starts_.data();
  const Coord* const middles = middles_.data();
  for (const Cursor& plane : planes) {
    for (Index cell = cells[plane.at], end = cells[plane.end]; cell < end; ++cell) {
      ++starts[middles[cell] - low + 2];
    }
  }
  std::partial_sum(batch.starts_.begin(), batch.starts_.end(), starts);
  Index n_scanned = 0;
  for (Index target = first; target < last; ++target) {
    const Coord place = places[target] - low + 1;
    n_scanned += starts[place + reach_ + 1] - starts[place - reach_];
  }
  if (n_scanned > kMostScanned * (last - first)) return false;

  if (length(batch.candidates_) < size) {
    batch.candidates_.resize(2 * size);
    batch.found_.resize(2 * size);
  }
  Batch::Candidate* const candidates = batch.candidates_.data();
  const Coord* const lasts = tree_.coords(2).data();
  for (const Cursor& plane : planes) {
    const Index first_row = (plane.slice - kernel_.slices().data()) * kSide + kMaxReach;
    for (Index cell = cells[plane.at], end = cells[plane.end]; cell < end; ++cell) {
      const Coord middle = middles[cell] - low;
      const auto key = static_cast<std::int32_t>((first_row + middle) * kPitch);
      candidates[starts[middle + 1]++] = {lasts[cell], key, static_cast<CellId>(cell)};
    }
  }
  return true;
}

Index Slab::find(Index target, Batch& batch) const {
  const Coord middle = target_middles()[target] - batch.first_middle_;
  const auto first_along = static_cast<std::uint64_t>(targets_.coords(2)[target] - kMaxReach);
  const Index own_key = middle * kPitch;
  const std::int32_t* const table = ink_.data();
  const Batch::Candidate* const candidates = batch.candidates_.data();
  Neighbor* const found = batch.found_.data();
  Index count = 0;
  for (Index i = batch.starts_[middle - reach_], end = batch.starts_[middle + reach_ + 1]; i < end;
       ++i) {
    const Batch::Candidate& candidate = candidates[i];
    const auto along = static_cast<Index>(
        std::min<std::uint64_t>(static_cast<std::uint64_t>(candidate.last) - first_along, kSide));
    const int ink = table[candidate.key - own_key + along];
    found[count] = {candidate.cell, ink};
    count += ink > 0;
  }
  return count;
}

}  // namespace inkspread::ualm
