#pragma once

#include "dbscan/cores.hpp"

namespace inkspread::dbscan {

struct Components {
  // By site: its component, or kNoise if it is not core.
  Buffer<Label> labels;
  // By component: its lexicographically least site, which does not depend on the rows' order.
  Buffer<Site> least_sites;
};

// The connected components of the core sites.
Components connect_cores(const Graph& graph, const Cores& cores, Executor& executor);

}  // namespace inkspread::dbscan
