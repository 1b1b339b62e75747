// Turns labelled places into kept cells on one grid, from which the rest of UALM takes over.
#pragma once

#include "ualm/auto/landscape.hpp"
#include "ualm/label.hpp"

namespace inkspread::ualm {

struct Painting {
  Coord coarsening;  // the fine cells along one side of a cell
  Coord radius;      // of the drop with which step 6 reaches new rows
  Regions regions;   // with the density of the nearest place as their ink
};

Painting paint_clusters(const Counts& fine, const Patches& patches, const Landscape& landscape,
                        const Buffer<Label>& labels, Executor& executor);

}  // namespace inkspread::ualm
