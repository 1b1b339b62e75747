// Exact DBSCAN (Ester, Kriegel, Sander and Xu, 1996) in memory that is linear in the rows.
#pragma once

#include <variant>

#include "dbscan/space.hpp"

namespace inkspread::dbscan {

struct Fit {
  // Clusters count from 0 by falling weight, and then by their least core point.
  Buffer<Label> labels;
  Buffer<double> sizes;
  // The rows that have a cluster: the core rows, rising, and then the border rows.
  Index n_cores;
  Buffer<Index> member_rows;
  Buffer<Label> member_labels;
  // Their values, row after row and in their own precision.
  std::variant<Buffer<float>, Buffer<double>> members;
  Index n_non_finite;
};

// Null weights are all 1. Others are finite and not negative.
Fit fit(const Rows& rows, const double* weights, Space space, double min_weight,
        Executor& executor);

}  // namespace inkspread::dbscan
