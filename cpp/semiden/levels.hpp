// The first half of the paper: densities, their levels, and a radius for each level.
#pragma once

#include <cstdint>
#include <vector>

#include "semiden/sites.hpp"

namespace inkspread::semiden {

enum class Algorithm { kPaper, kRobust };

struct DensityLevels {
  // DEN of each site. It is a sum of distances, so a low value is a dense place.
  Buffer<double> density;
  // The level of each site. Level 0 is the densest.
  Buffer<std::int32_t> level;
  // Positive, one per level.
  std::vector<double> eps;
};

DensityLevels find_density_levels(const Sites& sites, Algorithm algorithm, Executor& executor);

}  // namespace inkspread::semiden
