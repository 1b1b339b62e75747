#include "ualm/kernel.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace inkspread::ualm {
namespace {

constexpr Index kMaxEntries = 1 << 20;

}  // namespace

Kernel Kernel::drop(const std::vector<Coord>& radii, double span) {
  Kernel kernel;
  kernel.dims_ = checked_dims(length(radii));
  if (*std::min_element(radii.begin(), radii.end()) < 1) {
    throw std::invalid_argument("a radius is at least one cell");
  }
  const auto largest = static_cast<double>(*std::max_element(radii.begin(), radii.end()));
  // Stretched offsets are rounded, and a whole distance must not lose a unit of ink to that.
  const auto ink_at = [&](double square) {
    return std::floor(largest + 1 - std::sqrt(square) * (1 - 1e-14));
  };

  double spare = span * span;
  for (const Coord radius : radii) {
    kernel.stretch_.push_back(largest / static_cast<double>(radius));
    spare -= kernel.stretch_.back() * kernel.stretch_.back();
  }
  if (!(spare >= 0)) throw std::invalid_argument("the span is shorter than a cell's diagonal");

  // For each slice on this axis, the squared distance between the cells' middles, and how much of
  // `spare` their farthest corners use. Without a span that stays 0, so more offsets share a slice.
  using Squares = std::pair<double, double>;
  std::vector<Squares> squares{{0, 0}};
  for (int axis = 0; axis < kernel.dims_; ++axis) {
    const bool is_last = axis + 1 == kernel.dims_;
    kernel.first_row_ = length(kernel.slices_);
    const Index first_next = kernel.first_row_ + length(squares);
    const double stretch = kernel.stretch_[axis];
    std::map<Squares, Index> slice_at;
    std::vector<Squares> next_squares;
    for (const auto& [square, corner_square] : squares) {
      Slice slice{-1, length(kernel.entries_), ink_at(square)};
      for (;; ++slice.reach) {
        const double offset = static_cast<double>(slice.reach + 1) * stretch;
        const double farther = square + offset * offset;
        const double corner =
            std::isinf(span) ? 0 : corner_square + offset * (offset + 2 * stretch);
        if (ink_at(farther) < 1 || corner > spare) break;
        if (length(kernel.entries_) == kMaxEntries || largest > kMaxEntries) {
          throw GridTooLarge("The ink drop covers too many cells.");
        }
        auto entry = static_cast<Index>(ink_at(farther));
        if (!is_last) {
          const auto [found, is_new] =
              slice_at.emplace(Squares{farther, corner}, first_next + length(slice_at));
          if (is_new) next_squares.emplace_back(farther, corner);
          entry = found->second;
        }
        kernel.entries_.push_back(static_cast<std::int32_t>(entry));
      }
      kernel.slices_.push_back(slice);
    }
    squares = std::move(next_squares);
  }
  kernel.n_cells_ = kernel.moment(0);
  return kernel;
}

Kernel Kernel::adjacent(int dims, int most_axes) {
  Kernel kernel;
  kernel.dims_ = dims;
  kernel.stretch_.assign(dims, 1);
  // On each axis, one slice for each number of steps taken so far.
  const int n_slices = most_axes + 1;
  kernel.first_row_ = Index{dims - 1} * n_slices;
  for (int axis = 0; axis < dims; ++axis) {
    for (int taken = 0; taken <= most_axes; ++taken) {
      const int reach = taken < most_axes ? 1 : 0;
      kernel.slices_.push_back({reach, length(kernel.entries_), 1});
      for (int step = 0; step <= reach; ++step) {
        kernel.entries_.push_back(axis + 1 < dims ? (axis + 1) * n_slices + taken + step : 1);
      }
    }
  }
  kernel.n_cells_ = kernel.moment(0);
  return kernel;
}

Coord Kernel::longest_reach() const {
  Coord longest = 0;
  for (const Slice& slice : slices_) longest = std::max(longest, slice.reach);
  return longest;
}

double Kernel::moment(int power) const {
  std::vector<double> sums(slices_.size());
  for (Index number = length(slices_) - 1; number >= 0; --number) {
    const Slice& slice = slices_[number];
    for (Coord offset = 0; offset <= slice.reach; ++offset) {
      const std::int32_t entry = entries(slice)[offset];
      const double term = number >= first_row_ ? std::pow(entry, power) : sums[entry];
      sums[number] += offset == 0 ? term : 2 * term;
    }
  }
  return sums[0];
}

}  // namespace inkspread::ualm
