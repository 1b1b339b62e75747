#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "base/buffer.hpp"
#include "base/executor.hpp"

namespace inkspread {

// Maps doubles to integers of the same order. -0.0 comes just before 0.0.
inline std::uint64_t ordered_bits(double value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return bits >> 63 ? ~bits : bits | std::uint64_t{1} << 63;
}

inline double from_ordered_bits(std::uint64_t bits) {
  bits = bits >> 63 ? bits & ~(std::uint64_t{1} << 63) : ~bits;
  double value = 0;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

// Sorts stably by the low `key_bits` bits of key_of(item); higher bits must be equal in all items.
template <class Item, class KeyOf>
void radix_sort(Buffer<Item>& items, int key_bits, KeyOf key_of, Executor& executor) {
  constexpr Index kGrain = 1 << 16;
  const Index count = length(items);
  if (count < 64) {
    std::stable_sort(items.begin(), items.end(),
                     [&](const Item& a, const Item& b) { return key_of(a) < key_of(b); });
    return;
  }
  if (key_bits == 0) return;
  const Index n_passes = ceil_div(key_bits, count < 4096 ? 8 : 11);
  const Index digit_bits = ceil_div(key_bits, n_passes);
  const Index n_digits = Index{1} << digit_bits;
  const Index n_ranges = ceil_div(count, kGrain);
  Buffer<Item> sorted(count);
  std::vector<Index> places;
  for (Index shift = 0; shift < key_bits; shift += digit_bits) {
    const auto digit_of = [=](const Item& item) {
      return (static_cast<std::uint64_t>(key_of(item)) >> shift) & (n_digits - 1);
    };
    places.assign(n_ranges * n_digits, 0);
    executor.for_each_range(count, kGrain, [&](Index begin, Index end, int) {
      Index* tally = &places[begin / kGrain * n_digits];
      for (Index i = begin; i < end; ++i) ++tally[digit_of(items[i])];
    });
    Index next = 0;
    for (Index digit = 0; digit < n_digits; ++digit) {
      for (Index range = 0; range < n_ranges; ++range) {
        next += std::exchange(places[range * n_digits + digit], next);
      }
    }
    executor.for_each_range(count, kGrain, [&](Index begin, Index end, int) {
      Index* place = &places[begin / kGrain * n_digits];
      for (Index i = begin; i < end; ++i) sorted[place[digit_of(items[i])]++] = items[i];
    });
    items.swap(sorted);
  }
}

}  // namespace inkspread
