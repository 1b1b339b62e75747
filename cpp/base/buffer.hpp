#pragma once

#include <cstddef>
#include <new>
#include <utility>
#include <vector>

namespace inkspread {

// Asks the kernel to back a large block with huge pages, which makes first touching it cheap.
void prefer_huge_pages(void* block, std::size_t bytes);

template <class T>
struct UninitializedAllocator {
  using value_type = T;

  UninitializedAllocator() = default;
  template <class U>
  UninitializedAllocator(const UninitializedAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) {
    T* block = std::allocator<T>().allocate(count);
    prefer_huge_pages(block, count * sizeof(T));
    return block;
  }
  void deallocate(T* block, std::size_t count) { std::allocator<T>().deallocate(block, count); }

  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }
  template <class U, class... Args>
  void construct(U* place, Args&&... args) {
    ::new (static_cast<void*>(place)) U(std::forward<Args>(args)...);
  }

  bool operator==(const UninitializedAllocator& /*other*/) const { return true; }
  bool operator!=(const UninitializedAllocator& /*other*/) const { return false; }
};

// A vector that leaves new numbers unset unless given a value: Buffer<int>(n) against (n, 0).
template <class T>
using Buffer = std::vector<T, UninitializedAllocator<T>>;

}  // namespace inkspread
