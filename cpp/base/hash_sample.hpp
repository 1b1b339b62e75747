// Weighted samples drawn by a hash of the rows. They depend on the rows' values and total weights
// alone: not on their order, nor on whether a weight is given or is a repeat.
#pragma once

#include <cstdint>
#include <vector>

#include "base/buffer.hpp"
#include "base/executor.hpp"
#include "base/rows.hpp"

namespace inkspread {

// A row that stands for all the rows equal to it.
struct DistinctRow {
  Index row;
  union {
    std::uint64_t hash;  // Until equal rows are joined.
    double weight;
  };
};

struct DistinctRows {
  // Those that are finite and of positive weight, in a random order that follows from their values
  // and the seed.
  Buffer<DistinctRow> rows;
  double largest = 0;  // The greatest magnitude among their values.
  Index first_not_finite = -1;
};

// Each row weighs `weight_scale`, times its entry in `weights` unless that is null.
DistinctRows find_distinct_rows(const Rows& rows, const double* weights, double weight_scale,
                                std::uint64_t seed, Executor& executor);

// About `size` of the rows, or all of them if there are no more, by systematic sampling. Each is
// drawn in proportion to its weight times `importance[row]` (1 if that is empty), and reweighted so
// that sums are unbiased.
std::vector<DistinctRow> draw_sample(const Buffer<DistinctRow>& rows, Index size,
                                     const Buffer<double>& importance, Executor& executor);

}  // namespace inkspread
