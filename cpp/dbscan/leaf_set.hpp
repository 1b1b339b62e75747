#pragma once

#include <bitset>
#include <cstdint>

#include "base/cpu.hpp"
#include "neighbors/kd_tree.hpp"

namespace inkspread::dbscan {

// Some sites of one leaf, as bits by their offset from its first site.
struct LeafSet {
  static_assert(KdTree::kMaxLeafSize == 128);

  std::uint64_t low = 0;
  std::uint64_t high = 0;

  // The offsets below `count`, which is not 0.
  INKSPREAD_INLINE static LeafSet below(Index count) {
    constexpr std::uint64_t kAll = ~std::uint64_t{0};
    return count <= 64 ? LeafSet{kAll >> (64 - count), 0} : LeafSet{kAll, kAll >> (128 - count)};
  }
  // Empty unless `wanted`, which spares the caller a branch.
  INKSPREAD_INLINE static LeafSet only(Site offset, bool wanted) {
    const std::uint64_t bit = std::uint64_t{wanted} << (offset & 63);
    return offset < 64 ? LeafSet{bit, 0} : LeafSet{0, bit};
  }

  INKSPREAD_INLINE explicit operator bool() const { return (low | high) != 0; }
  INKSPREAD_INLINE LeafSet operator&(LeafSet other) const {
    return {low & other.low, high & other.high};
  }
  INKSPREAD_INLINE LeafSet operator-(LeafSet other) const {
    return {low & ~other.low, high & ~other.high};
  }
  INKSPREAD_INLINE void operator|=(LeafSet other) { *this = {low | other.low, high | other.high}; }

  INKSPREAD_INLINE Site size() const { return count_bits(low) + count_bits(high); }

  // Removes the least offset and returns it. The set must have one.
  INKSPREAD_INLINE Site pop() { return low != 0 ? pop_bit(low) : 64 + pop_bit(high); }

 private:
  INKSPREAD_INLINE static Site count_bits(std::uint64_t bits) {
    return static_cast<Site>(std::bitset<64>(bits).count());
  }
  INKSPREAD_INLINE static Site pop_bit(std::uint64_t& bits) {
    const Site offset = count_bits(~bits & (bits - 1));
    bits &= bits - 1;
    return offset;
  }
};

}  // namespace inkspread::dbscan
