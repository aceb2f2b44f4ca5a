// What the bits of a word mean. A format says how to widen a vector of words, and names the
// arithmetic for the result.
#pragma once

#include "kernel/generic/gemm/merge.h"
#include "kernel/narrow_kernels.h"

namespace kerf::KERF_SET {

// In registers, words of every kind lie in the lanes of floats: the only ones that AVX can shuffle.
using Slot = float;
using Words = Simd<Slot>;

// The same bits, in lanes of type T.
template <class T, class V>
KERF_INLINE auto as_lanes(V v) {
  return __builtin_bit_cast(Simd<T, sizeof(V) / sizeof(T)>, v);
}

struct FloatSums {
  using Sum = float;
  static constexpr bool kIsBiased = false;

  template <class V>
  KERF_INLINE static V add(V x, V y) {
    return x + y;
  }
  KERF_INLINE static Words add_products(Words a, Words b, Words sum) {
    return multiply_add(a, b, sum);
  }
  template <class V>
  KERF_INLINE static void finish(V sum, Sum alpha, Sum beta, Sum* c) {
    store(c, merged(sum, alpha, beta, [=] { return load<V>(c); }));
  }
};

// Each word is two 16-bit integers. Sums wrap, and so are exact if the last one fits.
struct IntegerSums {
  using Sum = std::int32_t;
  // Whether add_products also adds a term that depends on A alone. A tile then finds that as its
  // product with a B of zeros, and takes it away.
  static constexpr bool kIsBiased = false;

  template <class V>
  KERF_INLINE static V add(V x, V y) {
    return as_lanes<Slot>(as_lanes<std::uint32_t>(x) + as_lanes<std::uint32_t>(y));
  }
  template <class V>
  KERF_INLINE static V add_products(V a, V b, V sum) {
    return add(sum, multiply_pairs(a, b));
  }
  template <class V>
  KERF_INLINE static void finish(V sum, Sum /*alpha*/, Sum beta, Sum* c) {
    store(c, beta == 0 ? sum : add(sum, load<V>(c)));
  }
};

// `part` gives one of the kWidening vectors that a vector of words becomes. If it gives another
// lane's elements, `arranged` makes up for that.
template <class Arithmetic, int kElementBytes, int kWordsEach>
struct Format {
  using Sums = Arithmetic;
  using Sum = typename Sums::Sum;
  static constexpr int kEach = kElementBytes, kPerWord = kWordBytes / kEach;
  static constexpr int kWidening = kWordsEach;
  static constexpr bool kWidensHalves = false;

  template <class V>
  KERF_INLINE static V arranged(V words) {
    return words;
  }
  template <class V>
  KERF_INLINE static V part(V words, int /*which*/) {
    return words;
  }
};

// A part of the vector at this address.
template <class F>
KERF_INLINE Words part_at(const void* words, int which) {
  if constexpr (F::kWidensHalves) {
    return F::widened(
        load<Half<Words>>(static_cast<const char*>(words) + which * kVectorBytes / 2));
  } else {
    return F::part(load<Words>(words), which);
  }
}

// The second element comes first, as it does in the AVX-512 instruction, so both give one result.
struct Bfloat16 : Format<FloatSums, 2, 2> {
  template <class V>
  KERF_INLINE static V part(V words, int which) {
    const auto bits = as_lanes<std::uint32_t>(words);
    return as_lanes<Slot>(which == 0 ? bits & 0xffff0000 : bits << 16);
  }
};

// A format whose instruction widens half a vector, and can take that from memory.
template <class Self, class Sums, int kElementBytes>
struct InHalves : Format<Sums, kElementBytes, 2> {
  static constexpr bool kWidensHalves = true;

  // Each word's first 16 bits go to the lower half.
  template <class V>
  KERF_INLINE static V arranged(V words) {
    const auto halves = as_lanes<short>(words);
    constexpr auto kSource = [](int lane) { return lane % kLanesOf<V> * 2 + lane / kLanesOf<V>; };
    return as_lanes<Slot>(shuffle<kSource>(halves, halves));
  }
  template <class V>
  KERF_INLINE static V part(V words, int which) {
    return Self::widened(which == 0 ? low_half(words) : high_half(words));
  }

 private:
  InHalves() = default;
  friend Self;
};

struct Float16 : InHalves<Float16, FloatSums, 2> {
  template <class V>
  KERF_INLINE static auto widened(V halves) {
    return widen_float16(halves);
  }
};

// For a set that has no instruction to widen it.
struct Float16InSoftware : Format<FloatSums, 2, 2> {
  template <class V>
  KERF_INLINE static V part(V words, int which) {
    constexpr int kRebias = (127 - 15) << 23, kLeastNormal = 0x400, kInfinity = 0x7c00;
    const auto bits = as_lanes<std::uint32_t>(words) >> 16 * which;
    const auto size = as_lanes<int>(bits & 0x7fff);
    const auto normal = (size << 13) + kRebias + ((size >= kInfinity) & kRebias);
    const auto subnormal = as_lanes<int>(__builtin_convertvector(size, V) * 0x1p-24F);
    const auto is_normal = size >= kLeastNormal;
    return as_lanes<Slot>((normal & is_normal) | (subnormal & ~is_normal) |
                          as_lanes<int>(bits >> 15 << 31));
  }
};

// The even bytes, and then the odd ones.
template <bool kSigned>
struct Bytes : Format<IntegerSums, 1, 2> {
  template <class V>
  KERF_INLINE static V part(V words, int which) {
    const auto pairs = as_lanes<std::uint16_t>(words);
    if constexpr (!kSigned) return as_lanes<Slot>(which == 0 ? pairs & 0xff : pairs >> 8);
    return as_lanes<Slot>(as_lanes<std::int16_t>(which == 0 ? pairs << 8 : pairs) >> 8);
  }
};

}  // namespace kerf::KERF_SET
