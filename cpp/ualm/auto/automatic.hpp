// From counts on the fine grid to clusters, or to one radius for a threshold of the user's.
#pragma once

#include "ualm/auto/painting.hpp"

namespace inkspread::ualm {

Painting find_clusters(const Counts& fine, const Frame& frame, double least_weight,
                       Executor& executor);

// In fine cells. A `min_samples` above 0 asks for a radius at which most rows have that many near.
double choose_radius(const Counts& fine, const Frame& frame, double min_samples,
                     Executor& executor);

}  // namespace inkspread::ualm
