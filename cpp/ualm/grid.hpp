// Which cell a value falls in (Eq. 4), and the way back from cells to values.
#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "base/cpu.hpp"
#include "base/types.hpp"

namespace inkspread::ualm {

using Coord = std::int64_t;

constexpr int kMaxDims = 16;
// Every cell lies within this of 0, so sums and differences of two coordinates cannot overflow.
constexpr Coord kCoordLimit = Coord{3} << 60;

class Axis {
 public:
  // Positions from here on are too large for exact arithmetic as doubles.
  static constexpr double kFar = 0x1p52;

  // The paper's axis: `levels` cells, of which the last starts at `greatest`.
  static Axis spanning(double least, double greatest, Coord levels);
  // Cells of one width without end, cell 0 starting at `origin`.
  static Axis endless(double origin, double width);

  // The cell as a double, which vectorises. It equals cell(value) while nearer than kFar.
  INKSPREAD_INLINE double position(double value) const {
    const double steps = std::floor((value - origin_) * scale_ / divisor_);
    // Rounding can leave the greatest value just short of the last cell.
    const double at_least = value >= top_ ? top_position_ : -HUGE_VAL;
    return steps < at_least ? at_least : steps;
  }

  // Never falls as `value` rises, for all finite values.
  Coord cell(double value) const {
    const double steps = position(value);
    return std::abs(steps) < kCastLimit ? static_cast<Coord>(steps) : far_cell(value);
  }

  // The least double in `cell` or a later one.
  double edge(Coord cell) const;
  double middle(Coord cell) const;

  // Ink stays within these cells.
  Coord first() const { return first_; }
  Coord last() const { return last_; }

 private:
  static constexpr double kCastLimit = 0x1p60;

  Coord far_cell(double value) const;

  double origin_ = 0;
  double scale_ = 1;
  double divisor_ = 1;
  double top_ = HUGE_VAL;
  double top_position_ = 0;
  Coord first_ = -kCoordLimit;
  Coord last_ = kCoordLimit;
};

using Grid = std::vector<Axis>;

// An axis with 0 levels is endless, and its extent is the cell width. Otherwise the extent is the
// greatest value.
Grid make_grid(const std::vector<double>& origins, const std::vector<double>& extents,
               const std::vector<Coord>& levels);

// Throws unless 1 <= dims <= kMaxDims.
int checked_dims(Index dims);

}  // namespace inkspread::ualm
