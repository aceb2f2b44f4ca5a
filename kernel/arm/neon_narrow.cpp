// The neon set's narrow types. Bytes take sdot and udot where the CPU has them, and all else is widened.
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

// Assemblers refuse these instructions unless the whole file is for a CPU that has them. So they are
// encoded here, from the numbers of their registers.
asm(".irp n, "
    "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
    ".set .Lnumber_of_v\\n, \\n\n"
    ".endr");

// Both operands of the instruction are signed, or both unsigned. Flipping the top bit of B's bytes
// makes them of A's kind, and moves each by 128, which is the bias.
template <unsigned kSdot, bool kSignedA>
KERF_INLINE Words add_dots(Words a, Words b, Words sum) {
  constexpr unsigned kUnsigned = 1 << 29;
  asm(".inst %c3 | .Lnumber_of_%0 | (.Lnumber_of_%1 << 5) | (.Lnumber_of_%2 << 16)"
      : "+w"(sum)
      : "w"(a), "w"(as_lanes<std::uint8_t>(b) ^ 0x80), "n"(kSignedA ? kSdot : kSdot | kUnsigned));
  return sum;
}

constexpr unsigned kSdotByVector = 0x4e809400, kSdotByFirstWord = 0x4f80e000;

template <bool kSignedA>
struct ByteDots : IntegerSums {
  static constexpr bool kIsBiased = true;

  KERF_INLINE static Words add_products(Words a, Words b, Words sum) {
    return add_dots<kSdotByVector, kSignedA>(a, b, sum);
  }
};

// A broadcast would take a turn on the same pipes.
template <bool kSignedA>
struct WordOfB<ByteDots<kSignedA>> {
  KERF_INLINE static Words get(const std::int32_t* word) {
    Words first;
    asm("ldr %s0, %1" : "=w"(first) : "m"(*word));
    return first;
  }
  KERF_INLINE static Words add_products(Words a, Words b, Words sum) {
    return add_dots<kSdotByFirstWord, kSignedA>(a, b, sum);
  }
};

template <bool kSignedA>
constexpr IntegerKernels kDottedBytes =
    narrow_kernels<Format<ByteDots<kSignedA>, 1, 1>>(&kTiledWordKernels<ByteDots<kSignedA>>);

const IntegerKernels& integer_kernels(NarrowType type) {
  if (!uses_dots(kByteDots)) return widening_integers(type);
  return type == NarrowType::kUnsigned ? kDottedBytes<false> : kDottedBytes<true>;
}

extern constinit const NarrowTables kNarrowTables =
    narrow_tables(widening_floats<Bfloat16, Float16>, integer_kernels);

}  // namespace kerf::neon
