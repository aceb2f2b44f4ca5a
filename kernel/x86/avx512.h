// The avx512 set: Skylake-X, Zen 4 and later.
#pragma once

#define KERF_SET avx512

namespace kerf::avx512 {
constexpr int kVectorBytes = 64;
constexpr int kRegisters = 32;
constexpr int kTileVectors = 3, kTileColumns = 8;
}  // namespace kerf::avx512

#include "kernel/x86/simd.h"
