#include "ualm/globe.hpp"

#include <cmath>
#include <sstream>
#include <stdexcept>

#include "base/cpu.hpp"

namespace inkspread::ualm {
namespace {

struct SineCosine {
  double sine;
  double cosine;
};

// Ours rather than libm's: it vectorises, gives the same bits on every platform, and is exact at
// multiples of 90 degrees, so that -180 and 180 are one place.
inline INKSPREAD_INLINE SineCosine sine_cosine(double degrees) {
  const double quarters = std::floor(degrees * (1.0 / 90) + 0.5);
  const double angle = (degrees - 90 * quarters) * (3.14159265358979323846 / 180);
  const double square = angle * angle;
  // Taylor series; within 45 degrees the terms left out are below 1e-16.
  constexpr double kSineTerms[] = {
      -1 / 1307674368000.0, 1 / 6227020800.0, -1 / 39916800.0, 1 / 362880.0,
      -1 / 5040.0,          1 / 120.0,        -1 / 6.0,        1};
  double series = 0;
  for (const double term : kSineTerms) series = series * square + term;
  const double sine = angle * series;
  const double cosine = std::sqrt(1 - sine * sine);
  // The sine and cosine of the whole quarter turns, each 0, 1 or -1.
  const double quadrant = quarters - 4 * std::floor(quarters * 0.25);
  const double turn_cosine = std::abs(quadrant - 2) - 1;
  const double turn_sine = quadrant == 3 ? -1 : 1 - std::abs(turn_cosine);
  return {sine * turn_cosine + cosine * turn_sine, cosine * turn_cosine - sine * turn_sine};
}

void check_angles(const double* degrees, Index count, int limit, const char* name) {
  const Index n_outside = vectorized([=]() INKSPREAD_INLINE {
    Index total = 0;
    for (Index i = 0; i < count; ++i) total += std::abs(degrees[i]) > limit;
    return total;
  });
  if (n_outside == 0) return;
  while (!(std::abs(*degrees) > limit)) ++degrees;
  std::ostringstream message;
  message << "A " << name << " of " << *degrees << " is not within " << limit
          << " degrees of 0. X must be in degrees. If its columns are in the other order, swap "
             "coordinates='lonlat' and coordinates='latlon'.";
  throw std::invalid_argument(message.str());
}

}  // namespace

void project_onto_sphere(double* x, double* y, double* z, Index count) {
  check_angles(y, count, 90, "latitude");
  check_angles(x, count, 360, "longitude");
  vectorized([=]() INKSPREAD_INLINE {
    for (Index i = 0; i < count; ++i) {
      const SineCosine longitude = sine_cosine(x[i]);
      const SineCosine latitude = sine_cosine(y[i]);
      x[i] = kEarthRadius * latitude.cosine * longitude.cosine;
      y[i] = kEarthRadius * latitude.cosine * longitude.sine;
      z[i] = kEarthRadius * latitude.sine;
    }
  });
}

}  // namespace inkspread::ualm
