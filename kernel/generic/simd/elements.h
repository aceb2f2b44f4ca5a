// Vectors of real or complex elements, at every width from one element up. An element gets the
// same operations at any width, so it never matters where a loop's wide part begins or ends.
#pragma once

#include <cstdint>

#include "kernel/generic/simd/simd.h"
#include "kernel/scalar.h"
#include "kernel/view.h"

namespace kerf::KERF_SET {

// kCount elements in one register. A lone complex float is repeated to fill it.
template <class T, int kCount>
struct Elements {
  static constexpr int kSize = kCount;
  static constexpr bool kRepeated = kIsComplex<T> && sizeof(T) * kCount < kPieceBytes;
  using V = Simd<Real<T>, kCount * kParts<T>*(kRepeated ? 2 : 1)>;

  KERF_INLINE static V get(const T* from) {
    if constexpr (kRepeated) {
      // Not a vmovddup from memory: Bochs, which checks our bounds, reads 16 bytes for its EVEX
      // form.
      return __builtin_bit_cast(V, broadcast<Simd<double, 2>>(in_register(load<double>(from))));
    } else {
      return load<V>(from);
    }
  }
  KERF_INLINE static void put(T* to, V v) {
    __builtin_memcpy(static_cast<void*>(to), &v, sizeof(T) * kCount);
  }
};

template <class T>
using Wide = Elements<T, kLanes<T>>;
template <class T>
using Piece = Elements<T, kPieceLanes<T>>;
template <class T>
using Single = Elements<T, 1>;

// Fills a vector with elements that lie `stride` apart.
template <class V, class T>
KERF_INLINE V gather_elements(const T* from, Index stride) {
  if constexpr (sizeof(V) > kPieceBytes) {
    constexpr Index kHalf = sizeof(V) / sizeof(T) / 2;
    return join(gather_elements<Half<V>>(from, stride),
                gather_elements<Half<V>>(from + kHalf * stride, stride));
  } else if constexpr (sizeof(T) == kPieceBytes) {
    return load<V>(from);
  } else if constexpr (sizeof(T) == sizeof(double)) {
    return __builtin_bit_cast(V, Simd<double, 2>{load<double>(from), load<double>(from + stride)});
  } else {
    return V{from[0], from[stride], from[2 * stride], from[3 * stride]};
  }
}

// Strided elements are gathered into half of the widest vector, which is enough to make the loads
// the limit.
template <class T>
using Gathered = Elements<T, min(kLanes<T>, 2 * kPieceLanes<T>)>;

// The elements from x[i] on.
template <class E, class T>
KERF_INLINE auto elements_at(const T* x, Index i) {
  return E::get(x + i);
}

template <class E, class T>
KERF_INLINE auto elements_at(Strided<const T> x, Index i) {
  if constexpr (E::kSize == 1) {
    return E::get(&x[i]);
  } else {
    return gather_elements<typename E::V>(&x[i], x.stride);
  }
}

template <class V>
KERF_INLINE V swap_parts(V v) {
  return shuffle<[](int lane) { return lane ^ 1; }>(v, v);
}

template <class V, class R>
KERF_INLINE V alternate(R even, R odd) {
  constexpr auto kSource = [](int lane) { return lane + lane % 2 * kLanesOf<V>; };
  return shuffle<kSource>(broadcast<V>(even), broadcast<V>(odd));
}

// Flips the signs of the lanes that are negative in `signs`.
template <class V>
KERF_INLINE V flip_signs(V v, V signs) {
  return __builtin_bit_cast(V, __builtin_bit_cast(Mask<V>, v) ^ __builtin_bit_cast(Mask<V>, signs));
}

// What flip_signs needs to make i * v, or -i * v, of swap_parts(v).
template <class V>
KERF_INLINE V quarter_turn(bool backwards) {
  using R = Lane<V>;
  return backwards ? alternate<V>(R(0.0), R(-0.0)) : alternate<V>(R(-0.0), R(0.0));
}

template <class V>
KERF_INLINE V absolute(V v) {
  if constexpr (std::is_floating_point_v<V>) {
    return magnitude(v);
  } else {
    const auto signs = __builtin_bit_cast(Mask<V>, broadcast<V>(Lane<V>(-0.0)));
    return __builtin_bit_cast(V, __builtin_bit_cast(Mask<V>, v) & ~signs);
  }
}

template <class T, class V>
KERF_INLINE V times(T alpha, V v) {
  if constexpr (kIsComplex<T>) {
    v = in_register(v);
    return multiply_add(alternate<V>(-alpha.im, alpha.im), swap_parts(v), v * alpha.re);
  } else {
    return v * alpha;
  }
}

// alpha * v + sum
template <class T, class V>
KERF_INLINE V times_plus(T alpha, V v, V sum) {
  if constexpr (kIsComplex<T>) {
    v = in_register(v);
    return multiply_add(alternate<V>(-alpha.im, alpha.im), swap_parts(v),
                        multiply_add(broadcast<V>(alpha.re), v, sum));
  } else {
    return multiply_add(broadcast<V>(alpha), v, sum);
  }
}

// sum + x * factor, in scalars, with the bits that times_plus would give.
template <class T>
KERF_INLINE T plus_product(T sum, T x, T factor) {
  if constexpr (kIsComplex<T>) {
    return {multiply_add(-x.im, factor.im, multiply_add(x.re, factor.re, sum.re)),
            multiply_add(x.re, factor.im, multiply_add(x.im, factor.re, sum.im))};
  } else {
    return multiply_add(x, factor, sum);
  }
}

template <class T>
KERF_INLINE T minus_product(T sum, T x, T factor) {
  return plus_product(sum, -x, factor);
}

template <class T>
KERF_INLINE Index elements_before_alignment(const T* x) {
  return static_cast<Index>(-reinterpret_cast<std::uintptr_t>(x) % kVectorBytes / sizeof(T));
}

// Calls step(Elements, i) to cover n elements. `output` is stored to, so on a long run the wide
// steps begin where it is aligned.
template <class T, class Step>
KERF_INLINE void for_each_element(Index n, const T* output, Step step) {
  constexpr Index kWide = kLanes<T>, kUnroll = at_once(4);
  Index i = 0;
  if (n >= 16 * kWide)
    for (const Index before = elements_before_alignment(output); i < before; ++i)
      step(Single<T>(), i);
  for (; i + kUnroll * kWide <= n; i += kUnroll * kWide) {
    KERF_UNROLL
    for (Index u = 0; u < kUnroll; ++u) step(Wide<T>(), i + u * kWide);
  }
  // What is left is less than the last step, so each smaller one is taken at most once.
  if (kUnroll > 2 && i + 2 * kWide <= n) {
    step(Wide<T>(), i);
    step(Wide<T>(), i + kWide);
    i += 2 * kWide;
  }
  if (i + kWide <= n) {
    step(Wide<T>(), i);
    i += kWide;
  }
  if (i == n) return;
  if constexpr (kWide > kPieceLanes<T> && 1 < kPieceLanes<T>)
    for (; i + kPieceLanes<T> <= n; i += kPieceLanes<T>) step(Piece<T>(), i);
  for (; i < n; ++i) step(Single<T>(), i);
}

// The same for strided vectors. It goes in order, which matters if a stride is 0.
template <class T, class Step>
KERF_INLINE void for_each_element(Index n, Strided<T> /*output*/, Step step) {
  constexpr Index kUnroll = 4;
  Index i = 0;
  for (; i + kUnroll <= n; i += kUnroll) {
    KERF_UNROLL
    for (Index u = 0; u < kUnroll; ++u) step(Single<T>(), i + u);
  }
  for (; i < n; ++i) step(Single<T>(), i);
}

// Combines the halves of a vector until one element of type T is left, as Single<T> holds it.
template <class T, class V, class Combine>
KERF_INLINE auto fold_to_element(V v, Combine combine) {
  if constexpr (std::is_floating_point_v<V>) {
    return v;
  } else if constexpr (sizeof(V) > kPieceBytes) {
    return fold_to_element<T, Half<V>>(combine(low_half(v), high_half(v)), combine);
  } else {
    if constexpr (kLanesOf<V> == 4)
      v = combine(v, shuffle<[](int lane) { return lane ^ 2; }>(v, v));
    if constexpr (kIsComplex<T>) {
      return v;
    } else {
      return combine(v, swap_parts(v))[0];
    }
  }
}

constexpr auto kAdd = [](auto x, auto y) { return x + y; };

// A complex dot product is summed as x * y and x * swap_parts(y), lane by lane. This finishes it.
template <class T, class V>
KERF_INLINE T finish_dot(V straight, V crossed, bool conjugate_x) {
  if (conjugate_x) return {straight[0] + straight[1], crossed[0] - crossed[1]};
  return {straight[0] - straight[1], crossed[0] + crossed[1]};
}

}  // namespace kerf::KERF_SET
