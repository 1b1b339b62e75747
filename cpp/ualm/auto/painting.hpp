// The cells around points, so that rules and narrow paths cover the space between rows too.
#pragma once

#include "ualm/counts.hpp"

namespace inkspread::ualm {

// The occupied cells and, in up to 3 dimensions, those whose middle is within a point's radius,
// sorted. `points` has a row per radius. The radii are cut short if that makes too many cells.
CellTable paint_cells(const Counts& occupied, const double* points, const Buffer<double>& radii,
                      Executor& executor);

}  // namespace inkspread::ualm
