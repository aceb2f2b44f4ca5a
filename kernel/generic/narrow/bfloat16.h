// Conversions to and from bfloat16, in integers, so that no mode counts and no flag is raised.
#pragma once

#include "kernel/generic/narrow/integers.h"

namespace kerf::KERF_SET {

// The bits of floats, rounded to their upper halves. A NaN stays one, and becomes quiet.
template <class V>
KERF_INLINE V rounded_to_bfloat16(V bits) {
  const V upper = bits >> 16;
  return (bits & 0x7fffffff) > 0x7f800000 ? upper | 0x40 : (bits + 0x7fff + (upper & 1)) >> 16;
}

KERF_INLINE std::uint32_t float_bits(float x) { return __builtin_bit_cast(std::uint32_t, x); }

// Cut to a float, whose last bit is set if any were lost. That rounds as the double would.
KERF_INLINE std::uint32_t float_bits(double x) {
  const auto bits = __builtin_bit_cast(std::uint64_t, x);
  const std::uint64_t fraction = bits << 12 >> 12, significand = fraction | 1ULL << 52;
  const Index exponent = static_cast<Index>(bits << 1 >> 53) - (1023 - 127);
  const std::uint32_t sign = bits >> 63 << 31;
  if (exponent >= 255)
    return sign | 0x7f800000 | (bits << 1 > 0x7ffULL << 53 ? fraction >> 29 | 1 : 0);
  const Index lost = min(29 + max(1 - exponent, 0), 63);
  return sign | ((max(exponent - 1, 0) << 23) + (significand >> lost)) |
         (significand << (64 - lost) != 0);
}

template <class T>
KERF_INLINE T from_bfloat16(std::uint16_t half) {
  if constexpr (std::is_same_v<T, float>) {
    return __builtin_bit_cast(float, std::uint32_t{half} << 16);
  } else {
    const std::uint64_t size = half & 0x7fff;
    const double magnitude =
        size < 0x80
            ? static_cast<int>(size) * 0x1p-133
            : __builtin_bit_cast(
                  double, (size << 45) + ((size < 0x7f80 ? 1023ULL - 127 : 2047ULL - 255) << 52));
    return half >> 15 != 0 ? -magnitude : magnitude;
  }
}

template <class T>
void to_bfloat16s(Index n, Strided<const T> from, Strided<std::uint16_t> to) {
  constexpr int kCount = kLanes<float>;
  Index i = 0;
  if (std::is_same_v<T, float> && from.stride == 1 && to.stride == 1)
    for (; i + kCount <= n; i += kCount)
      store(to.data + i, converted<std::uint16_t, kCount>(
                             rounded_to_bfloat16(load<Simd<std::uint32_t>>(from.data + i))));
  for (; i < n; ++i) to[i] = rounded_to_bfloat16(float_bits(from[i]));
}

template <class T>
void from_bfloat16s(Index n, Strided<const std::uint16_t> from, Strided<T> to) {
  constexpr int kCount = kLanes<float>;
  Index i = 0;
  if (std::is_same_v<T, float> && from.stride == 1 && to.stride == 1)
    for (; i + kCount <= n; i += kCount)
      store(to.data + i,
            converted<std::uint32_t, kCount>(load<Simd<std::uint16_t, kCount>>(from.data + i))
                << 16);
  for (; i < n; ++i) to[i] = from_bfloat16<T>(from[i]);
}

}  // namespace kerf::KERF_SET
