// What CPUID and XGETBV say. Features choose the set, never the vendor.
#pragma once

#include "kernel/sets.h"

namespace kerf::x86 {

bool has_avx();
bool has_avx2();
bool has_avx512();

// Whether a 64-byte instruction runs as two halves, as on Zen 4. has_avx512 finds that out. It
// chooses only among tiles that give the same bits.
[[gnu::visibility("hidden")]] extern constinit bool has_half_pipes;
KERF_INLINE bool halves_wide_vectors() {
  return __atomic_load_n(&has_half_pipes, __ATOMIC_RELAXED);
}

Caches read_caches();

}  // namespace kerf::x86
