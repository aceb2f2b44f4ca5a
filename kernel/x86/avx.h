// The avx set: Sandy Bridge and Ivy Bridge, with neither FMA nor AVX2.
#pragma once

#define KERF_SET avx

namespace kerf::avx {
constexpr int kVectorBytes = 32;
constexpr int kRegisters = 16;
constexpr int kTileVectors = 2, kTileColumns = 6;
}  // namespace kerf::avx

#include "kernel/x86/simd.h"
