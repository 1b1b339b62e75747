// From a landscape to a label for each place: join basins, straighten borders, drop noise.
#pragma once

#include "ualm/auto/evidence.hpp"
#include "ualm/auto/noise.hpp"
#include "ualm/auto/scorer.hpp"

namespace inkspread::ualm {

// Whether a border parts two clusters.
using BorderScorer = Scorer<kMeasureCount>;
// Whether a place is noise.
using NoiseScorer = Scorer<kNoiseMeasureCount>;

const BorderScorer& fitted_border_scorer();

// The cluster of each place, noise included, counting from 0 without gaps.
Buffer<Label> group_places(const Landscape& landscape, const BorderScorer& scorer,
                           double least_weight, Executor& executor);

// The same, with kNoise for noise. A `least_weight` of 0 leaves it to the data.
Buffer<Label> label_places(const Landscape& landscape, double least_weight, Executor& executor);

}  // namespace inkspread::ualm
