#pragma once

#include <cmath>

#if __has_include(<unistd.h>)
#include <unistd.h>
#endif

namespace inkspread {

// In bytes. Infinite on Windows, where an allocation that does not fit fails by itself.
inline double physical_memory() {
#ifdef _SC_PHYS_PAGES
  static const double bytes =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (bytes > 0) return bytes;
#endif
  return HUGE_VAL;
}

}  // namespace inkspread
