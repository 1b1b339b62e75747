// Where several classes share a cluster, no valley shows their borders, but enough known rows do.
#pragma once

#include "density/basins.hpp"
#include "density/cloud.hpp"

namespace inkspread::density {

// The known classes, with those of a group that has enough of them replaced by a class for every
// point: the one whose known rows are nearest. `group_of` is the default cut without votes. Basins
// are divided so that each has one class.
std::vector<std::pair<Site, Label>> spread_classes(const Cloud& cloud,
                                                   const Buffer<Label>& group_of, Basins& basins,
                                                   Executor& executor);

}  // namespace inkspread::density
