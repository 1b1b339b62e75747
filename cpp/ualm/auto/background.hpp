// Tells a background of noise from the tails of clusters. Going down from a cluster's core, each
// step in log density holds less mass than the one before; a background is a level that holds more.
#pragma once

#include <vector>

#include "base/types.hpp"

namespace inkspread::ualm {

struct Spot {
  double log_density;
  double mass;  // in observations
  Label cluster;
};

// For each cluster, the log density below which its spots are background: -infinity if there is no
// background, or if the cluster is no darker than it and `stands_alone`.
std::vector<double> background_cuts(const std::vector<Spot>& spots,
                                    const std::vector<char>& stands_alone);

}  // namespace inkspread::ualm
