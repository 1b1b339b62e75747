// Rows against fixed centres: what fitting ends with, and what a fitted model does.
#pragma once

#include "base/buffer.hpp"
#include "kmeans/centers.hpp"
#include "kmeans/table.hpp"

namespace inkspread::kmeans {

// What the rows of positive weight add up to in each cluster.
struct Tally {
  Vector weights;
  Vector errors;
  Vector offsets;  // Weighted sums of row - centre.
  Vector bounds;   // The least value in each column, and then the greatest.
};

// All throw std::invalid_argument if a value is not finite.

// Labels each row with its centre's entry in `names`, or as noise. `tally` may be null.
void assign(const Table& table, const Centers& centers, const std::vector<Label>& names,
            Label* labels, Tally* tally, Executor& executor);

// The squared distance from each row to its nearest centre, and that centre unless `labels` is
// null.
Buffer<double> nearest_squares(const Table& table, const Centers& centers, Label* labels,
                               Executor& executor);

// Writes the distance from each row to each centre, in the rows' own units and precision.
void transform(const Table& table, const Centers& centers, void* out, Executor& executor);

}  // namespace inkspread::kmeans
