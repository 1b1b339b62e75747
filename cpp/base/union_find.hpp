#pragma once

#include <numeric>
#include <utility>

#include "base/buffer.hpp"
#include "base/types.hpp"

namespace inkspread {

// Disjoint sets of 0..count-1, with path halving and no recursion.
template <class Item = Index>
class UnionFind {
 public:
  explicit UnionFind(Index count) : parent_(count) {
    std::iota(parent_.begin(), parent_.end(), Item{0});
  }

  Item find(Item item) {
    while (parent_[item] != item) item = parent_[item] = parent_[parent_[item]];
    return item;
  }

  // For callers that choose the surviving root themselves. Both must be roots.
  void attach(Item absorbed, Item survivor) { parent_[absorbed] = survivor; }

  // The smaller root survives, so a set is named by its first item. Returns that root.
  Item unite(Item first, Item second) {
    first = find(first);
    second = find(second);
    if (second < first) std::swap(first, second);
    attach(second, first);
    return first;
  }

 private:
  Buffer<Item> parent_;
};

}  // namespace inkspread
