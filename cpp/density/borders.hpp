// Basins follow chance in the density, which leaves ragged borders. A vote smooths them.
#pragma once

#include "density/merging.hpp"

namespace inkspread::density {

// Moves each point to the group that most of its neighbours have, and so to one of their basins.
// This is done for the default cut and then for a finer one, within its groups.
void smooth_borders(const Cloud& cloud, const Dendrogram& dendrogram, Basins& basins,
                    Executor& executor);

}  // namespace inkspread::density
