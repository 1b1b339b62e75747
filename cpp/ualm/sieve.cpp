#include "ualm/sieve.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace inkspread::ualm {
namespace {

using Byte = std::uint8_t;

// Copies and comparisons run on in whole steps, into padding.
constexpr Index kCopyStep = 16;
constexpr Index kLanes = 64;
constexpr Byte kMaxReach = 4;
// What it costs to load a cell and to move a cursor down, in comparisons of one byte.
constexpr Index kLoadCost = 20;
constexpr Index kCursorCost = 1800;
constexpr Index kLongLine = 3;

// Stands in for the squared length of an offset, from the sum and the greatest of its parts. It
// takes few instructions, and tells exactly what a drop of radius 2 covers.
INKSPREAD_INLINE inline Byte cost_of(Byte sum, Byte greatest) {
  const Byte at_least_one = std::max(greatest, Byte{1});
  return static_cast<Byte>(sum + at_least_one + at_least_one);
}

// The distance between two coordinates, if it is under 128. Never more than the true one.
INKSPREAD_INLINE inline Byte offset_between(Byte first, Byte second) {
  return static_cast<Byte>(std::abs(static_cast<std::int8_t>(first - second)));
}

// By slice, the highest cost of any offset in it.
std::vector<Byte> slice_budgets(const Kernel& kernel) {
  // By an offset's greatest part, the highest sum of its parts; negative if there is no such
  // offset.
  using Sums = std::array<int, kMaxReach + 1>;
  Sums none{};
  none.fill(-1);
  Sums nothing_left = none;
  nothing_left[0] = 0;
  std::vector<Sums> sums(kernel.slices().size(), none);
  std::vector<Byte> budgets(sums.size(), 0);
  for (Index number = length(sums) - 1; number >= 0; --number) {
    const Kernel::Slice& slice = kernel.slices()[number];
    for (int part = 0; part <= slice.reach; ++part) {
      const Sums& rest =
          number < kernel.first_row() ? sums[kernel.entries(slice)[part]] : nothing_left;
      for (int greatest_in_rest = 0; greatest_in_rest <= kMaxReach; ++greatest_in_rest) {
        if (rest[greatest_in_rest] < 0) continue;
        const int greatest = std::max(greatest_in_rest, part);
        const int sum = rest[greatest_in_rest] + part;
        sums[number][greatest] = std::max(sums[number][greatest], sum);
        budgets[number] =
            std::max(budgets[number], cost_of(static_cast<Byte>(sum), static_cast<Byte>(greatest)));
      }
    }
  }
  return budgets;
}

// Whether no two cells are so far apart on an axis after the first that their bytes are near.
bool fit_in_bytes(const CellTree& targets, const CellTree& tree, Executor& executor) {
  for (int axis = 1; axis < tree.dims(); ++axis) {
    executor.checkpoint();
    const auto own = tree.range(axis);
    const auto other = &targets == &tree ? own : targets.range(axis);
    const Coord span = std::max(own.second, other.second) - std::min(own.first, other.first);
    if (span >= 256 - kMaxReach) return false;
  }
  return true;
}

}  // namespace

bool Sieve::suits(const CellTree& targets, const CellTree& tree, const Kernel& kernel) {
  return tree.dims() >= 4 && targets.dims() == tree.dims() && kernel.dims() == tree.dims() &&
         kernel.n_cells() > 32 && tree.size() > 0 && targets.size() > tree.size() / 128 &&
         kernel.longest_reach() <= kMaxReach;
}

Sieve::Sieve(const CellTree& targets, const CellTree& tree, const Kernel& kernel,
             const Label* ranks, Executor& executor)
    : tree_(tree),
      kernel_(kernel),
      ranks_(ranks),
      bytes_are_exact_(fit_in_bytes(targets, tree, executor)),
      reach_(static_cast<Byte>(kernel.longest_reach())),
      budget_of_slice_(slice_budgets(kernel)),
      cells_(flatten(tree, executor)),
      own_targets_(&targets == &tree ? FlatCells() : flatten(targets, executor)) {}

Sieve::FlatCells Sieve::flatten(const CellTree& cells, Executor& executor) const {
  const int last = cells.last_axis();
  const Index pitch = cells.size() + kCopyStep;
  FlatCells flat{pitch, Buffer<Byte>(cells.dims() * pitch), {}};
  Byte* const bytes = flat.bytes.data();
  const Coord* const lasts = cells.coords(last).data();
  executor.for_each_range(cells.size(), kCellGrain, [&](Index first, Index stop, int) {
    cells.for_each_line(first, stop, [=](const Coord* prefix, Index begin, Index end) {
      for (Index cell = begin; cell < end; ++cell) {
        for (int axis = 1; axis < last; ++axis) {
          bytes[axis * pitch + cell] = static_cast<Byte>(prefix[axis]);
        }
        bytes[last * pitch + cell] = static_cast<Byte>(lasts[cell]);
      }
    });
  });
  if (!bytes_are_exact_) flat.exact = cells.table(executor);
  return flat;
}

bool Sieve::load(int axis, const Cursors& cursors, Index n_targets, Index n_branches,
                 Batch& batch) const {
  const int dims = tree_.dims();
  if (axis == tree_.last_axis() || cursors.empty()) return false;
  const Index most =
      kCursorCost * n_branches * length(cursors) / (n_targets * (dims - axis) + kLoadCost);
  if (most < length(cursors)) return false;
  batch.groups_.resize(cursors.size());
  Index size = 0;
  Index n_lines = 0;
  for (Index i = 0; i < length(cursors); ++i) {
    const auto [first, last] = tree_.nodes_under(axis, cursors[i].at, cursors[i].end, dims - 2);
    const Index* starts = tree_.starts(dims - 1).data();
    batch.groups_[i] = {starts[first], starts[last] - starts[first], size, cursors[i].slice};
    size += batch.groups_[i].size;
    n_lines += last - first;
    if (size > most) return false;
  }
  // On long lines the walk finds each neighbour next to the one before.
  if (ranks_ == nullptr && size > kLongLine * n_lines) return false;

  const Index pitch = ceil_div(size + kCopyStep, kLanes) * kLanes;
  batch.axis_ = axis;
  batch.size_ = size;
  batch.pitch_ = pitch;
  if (length(batch.budgets_) < pitch) {
    batch.bytes_.assign(2 * pitch * dims, 0);
    batch.budgets_.assign(2 * pitch, 0);
    batch.passed_.resize(2 * pitch);
    batch.group_of_.resize(2 * pitch);
    batch.ranks_.assign(ranks_ == nullptr ? 0 : 2 * pitch, 0);
  }
  const Index source_pitch = cells_.pitch;
  const Byte* const source = cells_.bytes.data();
  Byte* const bytes = batch.bytes_.data();
  Byte* const budgets = batch.budgets_.data();
  const Index n_cells = tree_.size();
  Label* const ranks = batch.ranks_.data();
  std::int32_t* const group_of = batch.group_of_.data();
  for (std::int32_t number = 0; number < length(batch.groups_); ++number) {
    const Batch::Group group = batch.groups_[number];
    const Byte budget = budget_of_slice_[group.slice - kernel_.slices().data()];
    for (Index done = 0; done < group.size; done += kCopyStep) {
      const Index from = group.first_cell + done;
      const Index to = group.start + done;
      for (int column = axis; column < dims; ++column) {
        std::memcpy(bytes + column * pitch + to, source + column * source_pitch + from, kCopyStep);
      }
      std::memset(budgets + to, budget, kCopyStep);
      std::fill_n(group_of + to, kCopyStep, number);
      if (ranks_ == nullptr) continue;
      if (from + kCopyStep <= n_cells) {
        std::memcpy(ranks + to, ranks_ + from, kCopyStep * sizeof(Label));
      } else {
        std::copy(ranks_ + from, ranks_ + n_cells, ranks + to);
      }
    }
  }
  return true;
}

void Sieve::mark_near(const Byte* place, Label rank, Batch& batch) const {
  vectorized([&]() INKSPREAD_INLINE {
    // Locals, because a store of a byte could change anything else.
    const int first_axis = batch.axis_;
    const int dims = tree_.dims();
    const Index size = batch.size_;
    const Index pitch = batch.pitch_;
    const Byte reach = reach_;
    const Label own_rank = rank;
    const Byte* const own = place;
    const Byte* const bytes = batch.bytes_.data();
    const Byte* const budgets = batch.budgets_.data();
    const Label* const ranks = ranks_ == nullptr ? nullptr : batch.ranks_.data();
    Byte* const passed = batch.passed_.data();
    for (Index start = 0; start < size; start += kLanes) {
      Byte sums[kLanes];
      Byte greatest[kLanes];
      const Byte* column = bytes + first_axis * pitch + start;
      for (Index i = 0; i < kLanes; ++i)
        sums[i] = greatest[i] = offset_between(column[i], own[first_axis]);
      for (int axis = first_axis + 1; axis < dims; ++axis) {
        column += pitch;
        for (Index i = 0; i < kLanes; ++i) {
          const Byte offset = offset_between(column[i], own[axis]);
          sums[i] += offset;
          greatest[i] = std::max(greatest[i], offset);
        }
      }
      for (Index i = 0; i < kLanes; ++i) {
        sums[i] = (greatest[i] <= reach) & (cost_of(sums[i], greatest[i]) <= budgets[start + i]);
      }
      if (ranks != nullptr) {
        for (Index i = 0; i < kLanes; ++i) sums[i] &= ranks[start + i] < own_rank;
      }
      std::memcpy(passed + start, sums, kLanes);
    }
  });
}

int Sieve::ink_on(Index candidate, const Kernel::Slice* slice, const Byte* place,
                  const Batch& batch) const {
  const int dims = tree_.dims();
  for (int axis = batch.axis_;; ++axis) {
    const Byte offset = offset_between(batch.bytes_[axis * batch.pitch_ + candidate], place[axis]);
    if (offset > slice->reach) return 0;
    const std::int32_t entry = kernel_.entries(*slice)[offset];
    if (axis + 1 == dims) return entry;
    slice = &kernel_.slices()[entry];
  }
}

void Sieve::drop_lookalikes(Index target, Batch& batch) const {
  const Coord* const place = flat_targets().exact[target];
  const auto is_far = [&](const Neighbor& neighbor) {
    const Coord* const cell = cells_.exact[neighbor.cell];
    std::uint64_t offsets = 0;
    for (int axis = batch.axis_; axis < tree_.dims(); ++axis) {
      offsets |= static_cast<std::uint64_t>(cell[axis] - place[axis] + 64);
    }
    return offsets >= 128;
  };
  std::vector<Neighbor>& found = batch.found_;
  found.erase(std::remove_if(found.begin(), found.end(), is_far), found.end());
}

const std::vector<Neighbor>& Sieve::sift(Index target, Batch& batch) const {
  batch.found_.clear();
  const Label rank = ranks_ == nullptr ? 1 : ranks_[target];
  if (rank == 0) return batch.found_;
  const FlatCells& targets = flat_targets();
  Byte place[kMaxDims] = {};
  for (int axis = batch.axis_; axis < tree_.dims(); ++axis) {
    place[axis] = targets.bytes[axis * targets.pitch + target];
  }
  mark_near(place, rank, batch);

  const Byte* const passed = batch.passed_.data();
  for (Index i = 0; i < batch.size_; ++i) {
    const auto* next = static_cast<const Byte*>(std::memchr(passed + i, 1, batch.size_ - i));
    if (next == nullptr) break;
    i = next - passed;
    const Batch::Group& group = batch.groups_[batch.group_of_[i]];
    const int ink = ink_on(i, group.slice, place, batch);
    if (ink == 0) continue;
    Neighbor& neighbor = batch.found_.emplace_back();
    neighbor.cell = static_cast<CellId>(group.first_cell + i - group.start);
    neighbor.ink = ink;
  }
  if (!bytes_are_exact_) drop_lookalikes(target, batch);
  return batch.found_;
}

}  // namespace inkspread::ualm
