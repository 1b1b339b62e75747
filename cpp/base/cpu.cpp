#include "base/cpu.hpp"

#include <atomic>

namespace inkspread {
namespace {

bool cpu_has_avx2() noexcept {
#ifdef INKSPREAD_HAS_AVX2_PATH
  __builtin_cpu_init();
  return __builtin_cpu_supports("avx2");
#else
  return false;
#endif
}

std::atomic<bool> use_avx2{cpu_has_avx2()};

}  // namespace

bool avx2_enabled() { return use_avx2.load(std::memory_order_relaxed); }

bool enable_avx2(bool wanted) { return use_avx2 = wanted && cpu_has_avx2(); }

}  // namespace inkspread
