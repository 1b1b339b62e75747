// Figures of the clusters. `labels` and `weights` are by row, and null weights are all 1. Sums are
// taken in fixed point, so that not even their last bits depend on the order of the rows.
#pragma once

#include "dbscan/space.hpp"

namespace inkspread::dbscan {

Buffer<double> weigh_clusters(const Buffer<Label>& labels, Index n_clusters, const double* weights,
                              Executor& executor);

struct Description {
  // Per cluster, the weighted mean. A cluster that weighs nothing gets the middle of its box.
  Buffer<double> centers;
  // Per cluster, the least value of each column and then the greatest.
  Buffer<double> bounds;
};

// Takes no row of noise.
Description describe(const Rows& rows, Metric metric, const Buffer<Label>& labels,
                     const Buffer<double>& sizes, const double* weights, Executor& executor);

}  // namespace inkspread::dbscan
