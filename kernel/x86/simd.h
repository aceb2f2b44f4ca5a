// The vector operations that need intrinsics on x86.
#pragma once

#include <immintrin.h>

#include "kernel/generic/simd/simd.h"
#include "kernel/x86/cpu.h"

namespace kerf::KERF_SET {

using x86::halves_wide_vectors;

// clang-format off
#ifdef __FMA__
constexpr bool kHasFma = true;
KERF_INLINE float multiply_add(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
KERF_INLINE double multiply_add(double a, double b, double c) { return __builtin_fma(a, b, c); }
KERF_INLINE __m128 multiply_add(__m128 a, __m128 b, __m128 c) { return _mm_fmadd_ps(a, b, c); }
KERF_INLINE __m128d multiply_add(__m128d a, __m128d b, __m128d c) { return _mm_fmadd_pd(a, b, c); }
KERF_INLINE __m256 multiply_add(__m256 a, __m256 b, __m256 c) { return _mm256_fmadd_ps(a, b, c); }
KERF_INLINE __m256d multiply_add(__m256d a, __m256d b, __m256d c) { return _mm256_fmadd_pd(a, b, c); }
#else
constexpr bool kHasFma = false;
template <class V>
KERF_INLINE V multiply_add(V a, V b, V c) { return a * b + c; }
#endif

KERF_INLINE __m256 join(__m128 low, __m128 high) { return _mm256_set_m128(high, low); }
KERF_INLINE __m256d join(__m128d low, __m128d high) { return _mm256_set_m128d(high, low); }
KERF_INLINE __m128 low_half(__m256 v) { return _mm256_castps256_ps128(v); }
KERF_INLINE __m128d low_half(__m256d v) { return _mm256_castpd256_pd128(v); }
KERF_INLINE __m128 high_half(__m256 v) { return _mm256_extractf128_ps(v, 1); }
KERF_INLINE __m128d high_half(__m256d v) { return _mm256_extractf128_pd(v, 1); }

KERF_INLINE __m256 square_roots(__m256 v) { return _mm256_sqrt_ps(v); }
KERF_INLINE __m256d square_roots(__m256d v) { return _mm256_sqrt_pd(v); }

// Bit i says whether the vectors are equal in lane i.
KERF_INLINE unsigned equal_lanes(__m256 a, __m256 b) { return _mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_EQ_OQ)); }
KERF_INLINE unsigned equal_lanes(__m256d a, __m256d b) { return _mm256_movemask_pd(_mm256_cmp_pd(a, b, _CMP_EQ_OQ)); }

#ifdef __AVX512F__
KERF_INLINE __m512 square_roots(__m512 v) { return _mm512_maskz_sqrt_ps(0xffff, v); }
KERF_INLINE __m512d square_roots(__m512d v) { return _mm512_maskz_sqrt_pd(0xff, v); }
KERF_INLINE unsigned equal_lanes(__m512 a, __m512 b) { return _mm512_cmp_ps_mask(a, b, _CMP_EQ_OQ); }
KERF_INLINE unsigned equal_lanes(__m512d a, __m512d b) { return _mm512_cmp_pd_mask(a, b, _CMP_EQ_OQ); }
KERF_INLINE __m512 multiply_add(__m512 a, __m512 b, __m512 c) { return _mm512_fmadd_ps(a, b, c); }
KERF_INLINE __m512d multiply_add(__m512d a, __m512d b, __m512d c) { return _mm512_fmadd_pd(a, b, c); }
KERF_INLINE __m512 join(__m256 low, __m256 high) { return _mm512_insertf32x8(_mm512_castps256_ps512(low), high, 1); }
KERF_INLINE __m512d join(__m256d low, __m256d high) { return _mm512_castps_pd(join(_mm256_castpd_ps(low), _mm256_castpd_ps(high))); }
KERF_INLINE __m256 low_half(__m512 v) { return _mm512_extractf32x8_ps(v, 0); }
KERF_INLINE __m256d low_half(__m512d v) { return _mm256_castps_pd(low_half(_mm512_castpd_ps(v))); }
KERF_INLINE __m256 high_half(__m512 v) { return _mm512_extractf32x8_ps(v, 1); }
KERF_INLINE __m256d high_half(__m512d v) { return _mm256_castps_pd(high_half(_mm512_castpd_ps(v))); }

// These touch only the lanes whose bits are set. The others load as 0, and keep the sum.
constexpr bool kHasMasks = true;
KERF_INLINE __m512 load_lanes(const float* from, unsigned lanes) { return _mm512_maskz_loadu_ps(lanes, from); }
KERF_INLINE __m512d load_lanes(const double* from, unsigned lanes) { return _mm512_maskz_loadu_pd(lanes, from); }
KERF_INLINE void store_lanes(float* to, __m512 v, unsigned lanes) { _mm512_mask_storeu_ps(to, lanes, v); }
KERF_INLINE void store_lanes(double* to, __m512d v, unsigned lanes) { _mm512_mask_storeu_pd(to, lanes, v); }
KERF_INLINE __m512 multiply_add_lanes(__m512 a, __m512 b, __m512 c, unsigned lanes) { return _mm512_mask3_fmadd_ps(a, b, c, lanes); }
KERF_INLINE __m512d multiply_add_lanes(__m512d a, __m512d b, __m512d c, unsigned lanes) { return _mm512_mask3_fmadd_pd(a, b, c, lanes); }
KERF_INLINE __m256 multiply_add_lanes(__m256 a, __m256 b, __m256 c, unsigned lanes) { return _mm256_mask3_fmadd_ps(a, b, c, lanes); }
KERF_INLINE __m256d multiply_add_lanes(__m256d a, __m256d b, __m256d c, unsigned lanes) { return _mm256_mask3_fmadd_pd(a, b, c, lanes); }
KERF_INLINE __m128 multiply_add_lanes(__m128 a, __m128 b, __m128 c, unsigned lanes) { return _mm_mask3_fmadd_ps(a, b, c, lanes); }

// Lane i is lane source[i] of x followed by y.
KERF_INLINE __m512 permute(__m512 x, __m512 y, Mask<Simd<float>> source) { return _mm512_permutex2var_ps(x, __builtin_bit_cast(__m512i, source), y); }
KERF_INLINE __m512d permute(__m512d x, __m512d y, Mask<Simd<double>> source) { return _mm512_permutex2var_pd(x, __builtin_bit_cast(__m512i, source), y); }

// A vector of doubles, from floats. The compiler's own conversion would go by halves.
KERF_INLINE __m512d load_as_doubles(const float* from) { return _mm512_maskz_cvtps_pd(0xff, _mm256_loadu_ps(from)); }
#else
KERF_INLINE __m256d load_as_doubles(const float* from) { return _mm256_cvtps_pd(_mm_loadu_ps(from)); }

// AVX's own masks are slow on Zen, and fault under qemu.
constexpr bool kHasMasks = false;
#endif
// clang-format on

// Makes a loaded value stay in a register, where the compiler would load it again for each use.
template <class V>
KERF_INLINE V in_register(V v) {
  asm("" : "+v"(v));
  return v;
}

// The same, and keeps such values in the order of the source, where reordering would spill some.
template <class V>
KERF_INLINE V in_order(V v) {
  asm volatile("" : "+v"(v));
  return v;
}

}  // namespace kerf::KERF_SET
