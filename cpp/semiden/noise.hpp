#pragma once

#include "semiden/partition.hpp"
#include "semiden/terrain.hpp"

namespace inkspread::semiden {

// Merging leaves each piece of background in some cluster. This flags the sites that are too sparse
// for theirs, by a fence that each cluster sets from its own densities.
Buffer<char> find_background(const Terrain& terrain, const Partition& partition,
                             Executor& executor);

}  // namespace inkspread::semiden
