// Phase 1: spectral analysis of the summary.
#pragma once

#include <optional>

#include "kmeans/partition.hpp"

namespace inkspread::kmeans {

// The points' coordinates on their principal axes.
struct Components {
  Points leading;                  // On the first few.
  std::optional<Points> narrower;  // On all that carry variance, if these are fewer than columns.
};

Components principal_components(const Points& points, Executor& executor);

// A first k: how many eigenvalues are near zero in the Laplacian of a graph that joins
// neighbouring pieces of the data. Each group that is weakly tied to the rest gives one.
Index count_loose_groups(const Points& points, Executor& executor);

// Estimates the number of groups too small for that graph to resolve, from the gaps among the
// nearest neighbours of a few points. Gives 0 unless most of those points are in such a group.
// A group counts only if `fewest` of its size would fit in the points.
Index count_small_groups(const Points& points, Index fewest, Executor& executor);

}  // namespace inkspread::kmeans
