#pragma once

#include <algorithm>
#include <vector>

#include "base/types.hpp"

namespace inkspread {

// The value that `share` of the values lie below. There must be at least one. Reorders them.
inline double quantile(std::vector<double>& values, double share) {
  const auto place = static_cast<Index>(share * static_cast<double>(values.size()));
  const auto chosen = values.begin() + std::min(place, length(values) - 1);
  std::nth_element(values.begin(), chosen, values.end());
  return *chosen;
}

template <class Values>
double median(const Values& values) {
  std::vector<double> copy(values.begin(), values.end());
  return quantile(copy, 0.5);
}

}  // namespace inkspread
