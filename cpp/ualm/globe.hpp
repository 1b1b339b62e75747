// Longitude and latitude as points on a sphere, where no meridian or pole is special.
#pragma once

#include "base/types.hpp"

namespace inkspread::ualm {

// The Earth's mean radius in metres.
constexpr double kEarthRadius = 6371008.8;

// Turns degrees into Earth-centred metres in place: (longitude, latitude, unset) to (x, y, z).
// NaN stays NaN. Throws if an angle is out of range.
void project_onto_sphere(double* x, double* y, double* z, Index count);

}  // namespace inkspread::ualm
