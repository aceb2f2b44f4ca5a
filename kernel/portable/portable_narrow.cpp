// The portable set's narrow types, all of which it widens.
#include "kernel/portable/portable.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace kerf::portable {

// In each word, the sum of the two products of 16-bit integers.
KERF_INLINE Simd<float> multiply_pairs(Simd<float> a, Simd<float> b) {
#ifdef __SSE2__
  return _mm_castsi128_ps(_mm_madd_epi16(_mm_castps_si128(a), _mm_castps_si128(b)));
#else
  const auto half = [](Simd<float> words, int shift) {
    return __builtin_bit_cast(Simd<int>, __builtin_bit_cast(Simd<unsigned>, words) << shift) >> 16;
  };
  return __builtin_bit_cast(Simd<float>, half(a, 0) * half(b, 0) + half(a, 16) * half(b, 16));
#endif
}

}  // namespace kerf::portable

#include "kernel/generic/narrow/widening.h"

namespace kerf::portable {

extern constinit const NarrowTables kNarrowTables =
    narrow_tables(widening_floats<Bfloat16, Float16InSoftware>, widening_integers);

}  // namespace kerf::portable
