// Valleys that are too shallow to see between neighbouring places, but plain in a whole cluster.
#pragma once

#include "ualm/auto/landscape.hpp"

namespace inkspread::ualm {

// Parts a cluster whose outline along its longest axis has two humps, each of `least_mass` or more.
void part_humps(const Landscape& landscape, double least_mass, Buffer<Label>& labels);

}  // namespace inkspread::ualm
