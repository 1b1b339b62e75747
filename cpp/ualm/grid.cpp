#include "ualm/grid.hpp"

#include <algorithm>
#include <stdexcept>

#include "base/radix_sort.hpp"

namespace inkspread::ualm {

Axis Axis::spanning(double least, double greatest, Coord levels) {
  if (levels < 2 || static_cast<double>(levels) >= kFar || !(least <= greatest)) {
    throw std::invalid_argument("an axis needs 2 or more levels and a range that is in order");
  }
  Axis axis;
  axis.origin_ = least;
  axis.top_ = greatest;
  axis.first_ = 0;
  if (least == greatest) {
    // One cell of no width: any other value lands far away.
    axis.scale_ = 0x1p1000;
    axis.divisor_ = 0x1p-1000;
    axis.last_ = 0;
    return axis;
  }
  axis.last_ = levels - 1;
  axis.scale_ = axis.top_position_ = static_cast<double>(axis.last_);
  axis.divisor_ = greatest - least;
  if (!std::isfinite(axis.divisor_ * axis.scale_)) {
    throw std::invalid_argument(
        "A column's range times levels overflows float64. Give narrower bounds, or use bandwidth.");
  }
  return axis;
}

Axis Axis::endless(double origin, double width) {
  if (!(width > 0) || !std::isfinite(width) || !std::isfinite(origin)) {
    throw std::invalid_argument("an axis needs a finite origin and a positive, finite cell width");
  }
  Axis axis;
  axis.origin_ = origin;
  axis.divisor_ = width;
  return axis;
}

Coord Axis::far_cell(double value) const {
  // Out here, neighbouring doubles are hundreds of cells apart. Numbering the doubles themselves
  // keeps far rows in order and apart, and the numbers within kCoordLimit.
  const std::uint64_t rank = ordered_bits(std::abs(value - origin_)) - ordered_bits(0.0);
  const Coord distance = static_cast<Coord>(kCastLimit) + static_cast<Coord>(rank >> 3);
  return value < origin_ ? -distance : distance;
}

double Axis::edge(Coord cell) const {
  const auto reaches = [&](std::uint64_t bits) {
    return this->cell(from_ordered_bits(bits)) >= cell;
  };
  std::uint64_t below = ordered_bits(-HUGE_VAL);
  std::uint64_t above = ordered_bits(HUGE_VAL);
  const auto narrow = [&](std::uint64_t probe) {
    if (below < probe && probe < above) (reaches(probe) ? above : below) = probe;
  };
  // Inverting the formula lands within a few doubles of the edge, which spares most of the search.
  const std::uint64_t guess = ordered_bits(origin_ + static_cast<double>(cell) * divisor_ / scale_);
  narrow(guess - 4);
  narrow(guess + 4);
  while (above - below > 1) narrow(below + (above - below) / 2);
  return from_ordered_bits(above) + 0.0;  // never -0.0
}

double Axis::middle(Coord cell) const {
  const double halfway = origin_ + (static_cast<double>(cell) + 0.5) * divisor_ / scale_;
  // The formula misses far cells, and a cell that is narrower than the doubles' spacing.
  const double start = edge(cell);
  const double end = std::nextafter(edge(cell + 1), -HUGE_VAL);
  return std::min(std::clamp(halfway, std::min(start, end), std::max(start, end)), top_);
}

int checked_dims(Index dims) {
  if (dims < 1 || dims > kMaxDims) throw std::invalid_argument("a grid has 1 to 16 axes");
  return static_cast<int>(dims);
}

Grid make_grid(const std::vector<double>& origins, const std::vector<double>& extents,
               const std::vector<Coord>& levels) {
  Grid grid;
  for (int axis = 0; axis < checked_dims(length(origins)); ++axis) {
    grid.push_back(levels.at(axis) == 0
                       ? Axis::endless(origins[axis], extents.at(axis))
                       : Axis::spanning(origins[axis], extents.at(axis), levels[axis]));
  }
  return grid;
}

}  // namespace inkspread::ualm
