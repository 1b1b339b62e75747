// Whether there is anything to find at all.
#pragma once

#include "ualm/auto/landscape.hpp"

namespace inkspread::ualm {

// Whether a small set fills its bounding box as evenly as uniform random rows would.
bool could_be_uniform(const Landscape& landscape);

}  // namespace inkspread::ualm
