// The portable set: 16-byte vectors from the compiler's extensions, for every other CPU.
#pragma once

#define KERF_SET portable

namespace kerf::portable {
constexpr int kVectorBytes = 16;
constexpr int kRegisters = 16;
constexpr int kTileVectors = 2, kTileColumns = 4;
}  // namespace kerf::portable

#include "kernel/generic/simd/simd.h"
#include "kernel/scalar.h"

namespace kerf::portable {

// Never fused, even where the CPU could, so that the set gives the same bits on all of them.
constexpr bool kHasFma = false;
constexpr bool kHasMasks = false;
constexpr bool halves_wide_vectors() { return false; }

template <class V>
KERF_INLINE V multiply_add(V a, V b, V c) {
  return a * b + c;
}

KERF_INLINE Simd<double> load_as_doubles(const float* from) {
  return Simd<double>{from[0], from[1]};
}

template <class V>
KERF_INLINE V square_roots(V v) {
  for (int lane = 0; lane < kLanesOf<V>; ++lane) v[lane] = square_root(v[lane]);
  return v;
}

template <class V>
KERF_INLINE unsigned equal_lanes(V a, V b) {
#ifdef __SSE2__
  if constexpr (kLanesOf<V> == 2) {
    return __builtin_ia32_movmskpd(__builtin_bit_cast(V, a == b));
  } else {
    return __builtin_ia32_movmskps(__builtin_bit_cast(V, a == b));
  }
#else
  unsigned bits = 0;
  for (int lane = 0; lane < kLanesOf<V>; ++lane) bits |= unsigned{a[lane] == b[lane]} << lane;
  return bits;
#endif
}

template <class V>
KERF_INLINE V in_register(V v) {
#ifdef __SSE2__
  // Hidden from the compiler, a maximum stays one instruction, and is not made a blend.
  asm("" : "+x"(v));
#endif
  return v;
}

template <class V>
KERF_INLINE V in_order(V v) {
  return v;
}

}  // namespace kerf::portable
