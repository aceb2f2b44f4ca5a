// The avx2 set: Haswell, Zen and later.
#pragma once

#define KERF_SET avx2

namespace kerf::avx2 {
constexpr int kVectorBytes = 32;
constexpr int kRegisters = 16;
constexpr int kTileVectors = 2, kTileColumns = 6;
}  // namespace kerf::avx2

#include "kernel/x86/simd.h"
