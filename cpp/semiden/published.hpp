#pragma once

#include "semiden/constraints.hpp"
#include "semiden/levels.hpp"
#include "semiden/partition.hpp"

namespace inkspread::semiden {

// The paper's expansion: from the densest level to the sparsest, DBSCAN with that level's Eps on
// the rows that have no cluster yet. A row brings its must-link group, and is skipped if that group
// has a cannot-link into the cluster. A row counts towards its own MinPts, which is k.
Partition expand_as_published(const Sites& sites, const DensityLevels& levels,
                              const Constraints& constraints, Executor& executor);

}  // namespace inkspread::semiden
