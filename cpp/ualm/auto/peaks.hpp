// threshold="auto" at one given radius: each peak of the ink that stands out becomes a cluster.
#pragma once

#include "ualm/kernel.hpp"
#include "ualm/label.hpp"

namespace inkspread::ualm {

// A peak with less than `least_weight` on its side of a saddle joins the other side. With
// `occupied_only`, no empty cell is inked, and cells are neighbours if the drop spans them.
Regions cut_at_peaks(const Field& weights, const Grid& grid, const Kernel& kernel,
                     Connectivity connectivity, bool occupied_only, double least_weight,
                     Executor& executor);

}  // namespace inkspread::ualm
