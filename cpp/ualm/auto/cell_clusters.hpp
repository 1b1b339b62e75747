// The grid as the front end of the cluster tree: cells go in as weighted sites.
#pragma once

#include "density/engine.hpp"
#include "ualm/counts.hpp"

namespace inkspread::ualm {

// Positions and lengths are in cells, and the middle of cell 0 is at 0.5. `steps` are as in
// FineGrid, or none. Needs a cell or more.
density::ClusterTree cluster_cells(const Counts& counts, std::vector<double> steps,
                                   double n_distinct_rows, const density::Options& options,
                                   Executor& executor);

// How many cells along each axis can be joined into one, while the middles of the joined cells
// still tell the clusters apart. Fewer cells make fewer rules.
double choose_coarsening(const density::ClusterTree& tree, Executor& executor);

}  // namespace inkspread::ualm
