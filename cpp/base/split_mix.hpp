#pragma once

#include <cstdint>

namespace inkspread {

// The number that SplitMix64 gives at the `step`-th step from a state of zero.
constexpr std::uint64_t split_mix(std::uint64_t step) {
  std::uint64_t bits = step * 0x9E3779B97F4A7C15U;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
  return bits ^ bits >> 31;
}

}  // namespace inkspread
