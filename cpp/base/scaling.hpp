// Scaling against overflow and underflow. Scales are powers of two, so they round nothing.
#pragma once

#include <algorithm>
#include <cmath>

namespace inkspread {

// Brings `largest` as high as it can go while a sum of 2^`log2_terms` squared differences stays
// finite. That leaves the most room for small differences beside a remote value.
inline double scale_for_squares(double largest, int log2_terms) {
  int exponent = 0;
  std::frexp(largest, &exponent);
  return std::ldexp(1.0, std::min((1020 - log2_terms) / 2 - exponent, 1000));
}

// Brings a positive, normal value into [0.5, 1).
inline double scale_below_one(double value) { return std::ldexp(1.0, -std::ilogb(value) - 1); }

}  // namespace inkspread
