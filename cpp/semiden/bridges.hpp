#pragma once

#include "semiden/regions.hpp"

namespace inkspread::semiden {

// On a thin curve, chance leaves gaps that no site's neighbours span. This adds an edge from each
// site to the nearest site of another part of the graph, if that is only a few radii away.
void bridge_gaps(const Sites& sites, const Terrain& terrain, const Buffer<RegionId>& region_of,
                 RegionGraph& graph, Executor& executor);

}  // namespace inkspread::semiden
