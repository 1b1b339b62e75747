#pragma once

#include <optional>

#include "semiden/constraints.hpp"
#include "semiden/partition.hpp"

namespace inkspread::semiden {

// The default expansion. Constraints are votes here; `enforce` makes them binding afterwards.
Partition expand_robustly(const Sites& sites, const Constraints& constraints,
                          std::optional<Index> min_cluster_size, Executor& executor);

}  // namespace inkspread::semiden
