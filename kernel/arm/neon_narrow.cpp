// The neon set's narrow types, all of which it widens.
#include "kernel/arm/neon.h"

namespace kerf::neon {

// In each word, the sum of the two products of 16-bit integers.
KERF_INLINE Simd<float> multiply_pairs(Simd<float> a, Simd<float> b) {
  const int16x8_t x = vreinterpretq_s16_f32(a), y = vreinterpretq_s16_f32(b);
  return vreinterpretq_f32_s32(
      vpaddq_s32(vmull_s16(vget_low_s16(x), vget_low_s16(y)), vmull_high_s16(x, y)));
}

KERF_INLINE Half<Simd<float>> low_half(Simd<float> v) { return vget_low_f32(v); }
KERF_INLINE Half<Simd<float>> high_half(Simd<float> v) { return vget_high_f32(v); }
KERF_INLINE Simd<float> widen_float16(Half<Simd<float>> halves) {
  return vcvt_f32_f16(vreinterpret_f16_f32(halves));
}

}  // namespace kerf::neon

#include "kernel/generic/narrow/widening.h"

namespace kerf::neon {

extern constinit const NarrowTables kNarrowTables =
    narrow_tables(widening_floats<Bfloat16, Float16>, widening_integers);

}  // namespace kerf::neon
