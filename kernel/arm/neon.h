// The neon set: every 64-bit Arm CPU.
#pragma once

#include <arm_neon.h>

#define KERF_SET neon

namespace kerf::neon {
constexpr int kVectorBytes = 16;
constexpr int kRegisters = 32;
constexpr int kTileVectors = 3, kTileColumns = 8;
}  // namespace kerf::neon

#include "kernel/generic/simd/simd.h"

namespace kerf::neon {

constexpr bool kHasFma = true;
constexpr bool kHasMasks = false;
constexpr bool halves_wide_vectors() { return false; }

// clang-format off
KERF_INLINE float multiply_add(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
KERF_INLINE double multiply_add(double a, double b, double c) { return __builtin_fma(a, b, c); }
KERF_INLINE Simd<float> multiply_add(Simd<float> a, Simd<float> b, Simd<float> c) { return vfmaq_f32(c, a, b); }
KERF_INLINE Simd<double> multiply_add(Simd<double> a, Simd<double> b, Simd<double> c) { return vfmaq_f64(c, a, b); }
KERF_INLINE Simd<double> load_as_doubles(const float* from) { return vcvt_f64_f32(vld1_f32(from)); }
KERF_INLINE Simd<float> square_roots(Simd<float> v) { return vsqrtq_f32(v); }
KERF_INLINE Simd<double> square_roots(Simd<double> v) { return vsqrtq_f64(v); }

// Bit i says whether the vectors are equal in lane i.
KERF_INLINE unsigned equal_lanes(Simd<float> a, Simd<float> b) { return vaddvq_u32(vceqq_f32(a, b) & uint32x4_t{1, 2, 4, 8}); }
KERF_INLINE unsigned equal_lanes(Simd<double> a, Simd<double> b) { return vaddvq_u64(vceqq_f64(a, b) & uint64x2_t{1, 2}); }
// clang-format on

// No arithmetic instruction reads memory, so a loaded value is in a register already.
template <class V>
KERF_INLINE V in_register(V v) {
  return v;
}

// Keeps such values in the order of the source, where reordering would spill some.
template <class V>
KERF_INLINE V in_order(V v) {
  asm volatile("" : "+w"(v));
  return v;
}

}  // namespace kerf::neon
