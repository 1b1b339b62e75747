// Principal axes by power iteration, which never forms the covariance of a wide table.
#pragma once

#include <optional>

#include "base/executor.hpp"
#include "base/padded_points.hpp"

namespace inkspread::padded {

// Turns a unit vector towards the direction in which the listed points spread most from `origin`.
Vector power_iteration(const Points& points, const std::vector<Index>& list, const double* origin,
                       Vector axis, int n_iterations);

// The points' coordinates on their principal axes.
struct Components {
  Points leading;                  // On the first few.
  std::optional<Points> narrower;  // On all that carry variance, if these are fewer than columns.
};

// The points must come in random order.
Components principal_components(const Points& points, Executor& executor);

}  // namespace inkspread::padded
