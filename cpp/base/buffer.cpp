#include "base/buffer.hpp"

#include <cstdint>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace inkspread {

void prefer_huge_pages([[maybe_unused]] void* block, [[maybe_unused]] std::size_t bytes) {
#ifdef __linux__
  constexpr std::size_t kPage = 4096;
  constexpr std::size_t kWorthwhile = std::size_t{4} << 20;
  if (bytes < kWorthwhile) return;
  const std::size_t skip = kPage - reinterpret_cast<std::uintptr_t>(block) % kPage;
  madvise(static_cast<char*>(block) + skip, bytes - skip, MADV_HUGEPAGE);
#endif
}

}  // namespace inkspread
