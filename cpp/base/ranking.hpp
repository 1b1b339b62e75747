#pragma once

#include <algorithm>
#include <vector>

#include "base/types.hpp"

namespace inkspread {

// The final label of each group: clusters count from 0 by falling size, ties in the given order.
// Groups of size 0 become noise.
template <class Sizes>
std::vector<Label> labels_by_falling_size(const Sizes& sizes) {
  std::vector<Index> order;
  for (Index group = 0; group < length(sizes); ++group) {
    if (sizes[group] > 0) order.push_back(group);
  }
  std::stable_sort(order.begin(), order.end(),
                   [&](Index first, Index second) { return sizes[first] > sizes[second]; });
  std::vector<Label> labels(sizes.size(), kNoise);
  for (Index rank = 0; rank < length(order); ++rank) labels[order[rank]] = static_cast<Label>(rank);
  return labels;
}

}  // namespace inkspread
