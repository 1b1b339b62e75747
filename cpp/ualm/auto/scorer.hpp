// Weighs measures against each other, through one layer of rectified sums.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

namespace inkspread::ualm {

constexpr std::size_t kScorerUnits = 24;

// Its numbers are fitted to generated sets by `python -m bench.scorers`.
template <std::size_t kMeasures>
struct Scorer {
  using PerUnit = std::array<float, kScorerUnits>;

  std::array<PerUnit, kMeasures> factors;
  PerUnit offsets;
  PerUnit votes;
  float offset;

  // Positive for yes.
  float log_odds(const std::array<float, kMeasures>& measures) const {
    PerUnit sums = offsets;
    for (std::size_t measure = 0; measure < kMeasures; ++measure) {
      for (std::size_t unit = 0; unit < kScorerUnits; ++unit) {
        sums[unit] += factors[measure][unit] * measures[measure];
      }
    }
    float odds = offset;
    for (std::size_t unit = 0; unit < kScorerUnits; ++unit) {
      odds += votes[unit] * std::max(sums[unit], 0.F);
    }
    return odds;
  }
};

// A scorer has seen no values beyond these limits, and cannot be trusted with them.
inline float clipped(double value, double least = -8, double most = 8) {
  return static_cast<float>(std::clamp(value, least, most));
}

}  // namespace inkspread::ualm
