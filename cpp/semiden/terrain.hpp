// The density as the robust algorithm sees it: DEN smoothed over neighbours, raised to the data's
// own dimension and multiplied by the repeats, so that it is proportional to rows per volume.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "semiden/sites.hpp"

namespace inkspread::semiden {

struct Ground {
  // Relative to a typical site.
  double density;
  // The distance to the last neighbour that counts.
  double radius;
  // An edge longer than this crosses emptier space than the site lies in.
  double stride;
  // -log(density).
  float sparseness;
  // An estimate of 1 / dimension: 1 on a curve and 0.5 on a surface.
  float thinness;
  // Repeats, relative to the least repeated site.
  float rows;
  // The neighbours that count. Those beyond a wide gap do not.
  std::int16_t n_near;
  // Repeated often enough to be a cluster, and not by rounding. No edge joins two such sites.
  bool is_spike;
};

struct Terrain {
  Buffer<Ground> ground;
  double dimension;
  double n_rows;

  // 1 if each end is among the other's neighbours, and falling quickly with length if not.
  double edge_weight(Index first, Index second, double distance) const {
    if (ground[first].is_spike && ground[second].is_spike) return 0;
    const auto fit = [&](Index site) {
      const double ratio = std::min(1.0, ground[site].radius / distance);
      return std::max(1e-3, ratio * ratio * ratio);
    };
    return fit(first) * fit(second);
  }

  // The least density met along an edge.
  double edge_density(Index first, Index second, double distance) const {
    if (ground[second].density < ground[first].density) std::swap(first, second);
    const Ground& sparser = ground[first];
    // A pile of repeats among single rows fills no space around it.
    const double pile = sparser.rows / ground[second].rows;
    const double density = pile >= 8 ? sparser.density / pile : sparser.density;
    if (distance <= sparser.stride) return density;
    return density * std::max(1e-30, std::pow(sparser.stride / distance, dimension));
  }
};

// Needs two sites or more. A site is a spike from spike_rows repeats on.
Terrain survey_terrain(const Sites& sites, Index spike_rows, Executor& executor);

// The smallest group that a wide gap around it sets apart from its other neighbours.
inline Index smallest_group(const Sites& sites) { return std::max<Index>(3, sites.k / 2); }

}  // namespace inkspread::semiden
