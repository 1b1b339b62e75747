#pragma once

#include <cstdint>
#include <vector>

#include "base/buffer.hpp"
#include "base/executor.hpp"
#include "base/rows.hpp"
#include "neighbors/kd_tree.hpp"

namespace inkspread::semiden {

// The coordinates in which distances are taken: each column times its weight, and all times one
// power of two. That factor rounds nothing, and keeps squared distances within the range of double.
struct Frame {
  static constexpr double kLargest = 0x1p480;
  static constexpr double kSmallest = 0x1p-450;

  std::vector<double> weights;
  double scale = 1;
  // Whether rows are then brought to length 1, where distances rank as the cosine's do. A row of
  // zeros has no direction, and counts as not finite.
  bool is_spherical = false;

  static Frame around(const Rows& rows, std::vector<double> weights);

  // Whether `place` would flag the row as finite.
  bool is_finite(const Rows& rows, Index row) const;

  // Writes rows [begin, end) to `points` from `first` on, and flags those that are finite.
  void place(const Rows& rows, Index begin, Index end, Points& points, Index first,
             std::uint8_t* is_finite) const;
};

}  // namespace inkspread::semiden
