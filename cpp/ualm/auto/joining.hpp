// Joins basins into clusters, the best connected first, across every border that is not upheld.
#pragma once

#include <functional>

#include "ualm/auto/borders.hpp"

namespace inkspread::ualm {

// Whether a border stands. It is asked again whenever its regions have grown much.
using Verdict = std::function<bool(Territory&, const Border&)>;

// A region lighter than `least_mass` joins a neighbour without a verdict.
void join_basins(const Landscape& landscape, Territory& territory, double least_mass,
                 const Verdict& upholds, Executor& executor);

}  // namespace inkspread::ualm
