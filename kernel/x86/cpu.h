// What CPUID and XGETBV say. Features decide, never the vendor.
#pragma once

#include "kernel/sets.h"

namespace kerf::x86 {

bool has_avx();
bool has_avx2();
bool has_avx512();
Caches read_caches();

}  // namespace kerf::x86
