#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

#include "base/buffer.hpp"
#include "base/executor.hpp"

namespace inkspread {

// Disjoint sets that any thread may search and unite without a lock (Anderson and Woll, 1991). The
// smaller root survives, so a set is named by its first item whatever the order of the unions.
class ConcurrentUnionFind {
 public:
  using Item = std::int32_t;

  ConcurrentUnionFind(Index count, Executor& executor) : parent_(count) {
    executor.for_each_range(count, 1 << 16, [&](Index begin, Index end, int) {
      for (Index item = begin; item < end; ++item) set_parent(item, static_cast<Item>(item));
    });
  }

  Item find(Item item) {
    for (Item above = parent(item); above != parent(above); above = parent(item)) {
      set_parent(item, parent(above));
      item = above;
    }
    return parent(item);
  }

  void unite(Item first, Item second) {
    do {
      first = find(first);
      second = find(second);
      if (second < first) std::swap(first, second);
    } while (first != second && !parent_[second].compare_exchange_weak(second, first));
  }

  // A cheaper union, for a root that no other thread can reach and an earlier item.
  void attach(Item root, Item earlier) { set_parent(root, earlier); }

 private:
  // A stale parent is still a member of the same set, so no ordering is needed.
  Item parent(Item item) const { return parent_[item].load(std::memory_order_relaxed); }
  void set_parent(Index item, Item to) { parent_[item].store(to, std::memory_order_relaxed); }

  Buffer<std::atomic<Item>> parent_;
};

}  // namespace inkspread
