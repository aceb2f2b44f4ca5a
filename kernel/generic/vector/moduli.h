// The moduli of elements, for the norms of matrices. Complex ones are taken within SquareLimits.
#pragma once

#include "kernel/generic/vector/extremes.h"

namespace kerf::KERF_SET {

// In every lane of an element: its magnitude if it is real, and otherwise the square of its modulus.
template <class T, class V>
KERF_INLINE V sizes_of(V elements) {
  using Limits = SquareLimits<Real<T>>;
  V v = absolute(elements);
  if constexpr (kIsComplex<T>) {
    v = Limits::clamp(v, in_register(broadcast<V>(Limits::kLeast)),
                      in_register(broadcast<V>(Limits::kMost)));
    v *= v;
    v += swap_parts(v);
  }
  return v;
}

// For a vector's worth or more.
template <class T>
Real<T> largest_modulus(Index n, const T* x) {
  using V = typename Wide<T>::V;
  constexpr Index kWide = kLanes<T>;
  constexpr int kChains = 4;
  V known[kChains] = {};
  // A maximum would pass over a NaN, which this sum of zeros keeps.
  V spoiled[kChains] = {};
  const V zero = in_register(V{});
  for (Index i = 0; i < n; i += kChains * kWide) {
    KERF_UNROLL
    for (int c = 0; c < kChains; ++c) {
      const V sizes = sizes_of<T>(Wide<T>::get(x + min(i + c * kWide, n - kWide)));
      known[c] = kLarger(sizes, known[c]);
      spoiled[c] += zero < sizes ? zero : sizes;
    }
  }
  const V largest = kLarger(kLarger(known[0], known[1]), kLarger(known[2], known[3]));
  const Real<T> size =
      fold_to_element<Real<T>>(largest, kLarger) +
      fold_to_element<Real<T>>((spoiled[0] + spoiled[1]) + (spoiled[2] + spoiled[3]), kAdd);
  return kIsComplex<T> ? square_root(size) : size;
}

// Calls take(Elements, i, moduli) to cover them: two vectors of complex numbers make one of moduli.
template <class T, class Take>
KERF_INLINE void for_each_modulus(Range all, const T* x, Take take) {
  using R = Real<T>;
  Index i = all.begin;
  for (; i + kLanes<R> <= all.end; i += kLanes<R>) {
    auto sizes = sizes_of<T>(Wide<T>::get(x + i));
    if constexpr (kIsComplex<T>)
      sizes = square_roots(shuffle<[](int lane) { return 2 * lane; }>(
          sizes, sizes_of<T>(Wide<T>::get(x + i + kLanes<T>))));
    take(Wide<R>(), i, sizes);
  }
  for (; i < all.end; ++i) {
    if constexpr (kIsComplex<T>) {
      take(Single<R>(), i, square_root(sizes_of<T>(Single<T>::get(x + i))[0]));
    } else {
      take(Single<R>(), i, magnitude(x[i]));
    }
  }
}

template <class T>
Real<T> add_moduli(Index n, const T* x, Real<T>* sums) {
  using R = Real<T>;
  return sum_of_runs({0, n}, kTermsInARun * kLanes<R>, [=](Range run) {
    Simd<R> lanes{};
    R rest = 0;
    for_each_modulus(
        run, x, KERF_STEP(Index i, auto moduli) {
          if (sums != nullptr) E::put(sums + i, E::get(sums + i) + moduli);
          if constexpr (E::kSize == 1) {
            rest += moduli;
          } else {
            lanes += moduli;
          }
        });
    return fold_to_element<R>(lanes, kAdd) + rest;
  });
}

}  // namespace kerf::KERF_SET
