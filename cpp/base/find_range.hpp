#pragma once

#include <algorithm>
#include <array>

#include "base/cpu.hpp"
#include "base/types.hpp"

namespace inkspread {

// The least and the greatest of one or more values.
inline void find_range(const double* values, Index count, double& least, double& greatest) {
  constexpr Index kLanes = 8;
  vectorized([&]() INKSPREAD_INLINE {
    std::array<double, kLanes> low;
    low.fill(values[0]);
    auto high = low;
    Index i = 0;
    for (; i + kLanes <= count; i += kLanes) {
      for (Index lane = 0; lane < kLanes; ++lane) {
        low[lane] = values[i + lane] < low[lane] ? values[i + lane] : low[lane];
        high[lane] = values[i + lane] > high[lane] ? values[i + lane] : high[lane];
      }
    }
    double lowest = values[0];
    double highest = values[0];
    for (; i < count; ++i) {
      lowest = std::min(lowest, values[i]);
      highest = std::max(highest, values[i]);
    }
    for (Index lane = 0; lane < kLanes; ++lane) {
      lowest = std::min(lowest, low[lane]);
      highest = std::max(highest, high[lane]);
    }
    least = lowest;
    greatest = highest;
  });
}

}  // namespace inkspread
