#pragma once

#include <vector>

#include "semiden/constraints.hpp"
#include "semiden/partition.hpp"

namespace inkspread::semiden {

// The last step of both algorithms, and the guarantee that no constraint is broken. Each group,
// best supported first, takes the cluster that holds most of its rows and of their first n_voters
// neighbours, among those that no rival has. Failing that, a lone row is noise and a group is a new
// cluster. Returns the label of each group; a site follows the first group that settles on it.
std::vector<Label> enforce(const Constraints& constraints, const Sites& sites, Index n_voters,
                           Partition& partition, Executor& executor);

}  // namespace inkspread::semiden
