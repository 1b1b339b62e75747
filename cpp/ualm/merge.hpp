// Adding counts to counts.
#pragma once

#include <vector>

#include "ualm/counts.hpp"

namespace inkspread::ualm {

// `places`, if given, receives where each cell went, those of `first` first.
Counts merge(const Counts& first, const Counts& second, Executor& executor,
             CellId* places = nullptr);

// The sum of one or more counts.
Counts merge_all(const std::vector<const Counts*>& parts, Executor& executor);

}  // namespace inkspread::ualm
