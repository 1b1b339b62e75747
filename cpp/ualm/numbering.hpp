#pragma once

#include <vector>

#include "base/buffer.hpp"
#include "base/types.hpp"

namespace inkspread::ualm {

// Numbers regions by their first cell and without gaps, as Regions requires. Negative ones stay.
inline void number_by_first_cell(Buffer<Label>& regions) {
  std::vector<Label> numbers;
  Label count = 0;
  for (Label& region : regions) {
    if (region < 0) continue;
    if (region >= length(numbers)) numbers.resize(region + 1, kNoise);
    if (numbers[region] == kNoise) numbers[region] = count++;
    region = numbers[region];
  }
}

}  // namespace inkspread::ualm
