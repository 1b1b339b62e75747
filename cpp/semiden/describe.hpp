// Figures of the finished clusters, in the caller's units. `labels` and `density` are by row.
#pragma once

#include <vector>

#include "semiden/sites.hpp"

namespace inkspread::semiden {

// Per cluster, the least value of each column and then the greatest.
std::vector<double> find_bounds(const Rows& rows, const Buffer<Label>& labels, Index n_clusters,
                                Executor& executor);

// Per cluster, the row of least DEN. Unlike the mean, it lies inside a cluster of any shape.
std::vector<Index> find_densest(const Buffer<Label>& labels, Index n_clusters,
                                const Buffer<double>& density, const Sites& sites,
                                Executor& executor);

}  // namespace inkspread::semiden
