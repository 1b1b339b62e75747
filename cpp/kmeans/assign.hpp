// Rows against fixed centres: what fitting ends with, and what a fitted model does.
#pragma once

#include "base/buffer.hpp"
#include "kmeans/table.hpp"

namespace inkspread::kmeans {

// In the scaled units of a Table.
struct Centers {
  Index size() const { return length(fences); }
  const double* operator[](Index center) const { return &values[center * n_columns]; }
  double* operator[](Index center) { return &values[center * n_columns]; }
  std::vector<Candidate> candidates() const;

  Index n_columns;
  Vector values;
  Vector fences;  // A row farther than this from its nearest centre is an outlier.
};

// What the rows of positive weight add up to in each cluster.
struct Tally {
  Vector weights;
  Vector errors;
  Vector offsets;  // Weighted sums of row - centre.
  Vector bounds;   // The least value in each column, and then the greatest.
};

// Labels each row with the position of its centre, or as noise. Throws std::invalid_argument if a
// value is not finite. Any of the outputs may be null; `distances` are squared.
void assign(const Table& table, const Centers& centers, Label* labels, double* distances,
            Tally* tally, Executor& executor);

// Writes the distance from each row to each centre, in the rows' own units and precision.
void transform(const Table& table, const Centers& centers, void* out, Executor& executor);

}  // namespace inkspread::kmeans
