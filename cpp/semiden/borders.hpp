// Merging is greedy and moves whole regions. These two steps then tidy the borders that it left.
#pragma once

#include "semiden/partition.hpp"
#include "semiden/regions.hpp"

namespace inkspread::semiden {

// Moves a region to another cluster if its votes favour that more than its edges resist.
void move_regions(const RegionGraph& graph, Partition& partition, Executor& executor);

// Lets each site on a border follow its neighbours and its votes. `pairs` join sites.
void move_border_sites(const Sites& sites, const Terrain& terrain, const Buffer<Link>& pairs,
                       Partition& partition, Executor& executor);

}  // namespace inkspread::semiden
