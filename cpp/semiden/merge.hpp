#pragma once

#include "semiden/evidence.hpp"
#include "semiden/partition.hpp"

namespace inkspread::semiden {

// Joins regions, the most urgent links first, until the judge allows no more. Small regions and
// strong links go first, so the last link to close inside a shape is its weakest place: that is
// where a cannot-link cuts it. Returns the cluster of each region.
Partition merge_regions(RegionGraph graph, const Judge& judge, Executor& executor);

}  // namespace inkspread::semiden
