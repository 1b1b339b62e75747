#pragma once

#include "dbscan/cores.hpp"

namespace inkspread::dbscan {

// Gives each site that is not core the label of the nearest core site within eps, if there is one.
void label_borders(const Graph& graph, const Cores& cores, Buffer<Label>& labels,
                   Executor& executor);

}  // namespace inkspread::dbscan
