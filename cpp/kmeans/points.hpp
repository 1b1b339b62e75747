// The search works on padded points throughout.
#pragma once

#include "base/padded_points.hpp"

namespace inkspread::kmeans {

using namespace padded;

}  // namespace inkspread::kmeans
