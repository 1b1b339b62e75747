// The one way in which UALM reads rows: in small blocks, column by column, in the grid's space.
#pragma once

#include <vector>

#include "base/executor.hpp"
#include "base/rows.hpp"
#include "ualm/grid.hpp"

namespace inkspread::ualm {

enum class Coordinates { kPlain, kLonLat, kLatLon };

struct Source {
  Rows rows;
  const double* weights = nullptr;  // null means 1 for every row
  // The user's bounds, inclusive; both empty if there are none.
  std::vector<double> lower;
  std::vector<double> upper;
  Coordinates coordinates = Coordinates::kPlain;

  int dims() const { return coordinates == Coordinates::kPlain ? checked_dims(rows.n_columns) : 3; }
};

// Rows per task of a pass over the rows.
constexpr Index kRowGrain = 1 << 15;

// Rows that do not count (non-finite, out of bounds or of weight 0) are NaN in every column, and
// so is the rest of a block that is not full.
class Block {
 public:
  static constexpr Index kRows = 256;

  void read(const Source& source, Index begin, Index end);

  const double* column(int axis) const { return values_[axis]; }
  Index first_row() const { return first_row_; }
  Index size() const { return size_; }
  Index n_non_finite() const { return n_non_finite_; }

 private:
  alignas(64) double values_[kMaxDims][kRows];
  Index first_row_ = 0;
  Index size_ = 0;
  Index n_non_finite_ = 0;
};

// Calls use(block, worker) on every block. Returns the number of rows that hold NaN or infinity.
template <class Use>
Index for_each_block(const Source& source, Executor& executor, Use&& use) {
  std::atomic<Index> n_non_finite{0};
  executor.for_each_range(source.rows.n_rows, kRowGrain, [&](Index begin, Index end, int worker) {
    Block block;
    for (Index row = begin; row < end; row += Block::kRows) {
      block.read(source, row, std::min(end, row + Block::kRows));
      if (block.n_non_finite() > 0) n_non_finite += block.n_non_finite();
      use(block, worker);
    }
  });
  return n_non_finite;
}

// The least values of the rows that count, then the greatest: +inf and -inf if there is none.
std::vector<double> find_range(const Source& source, Executor& executor);

}  // namespace inkspread::ualm
