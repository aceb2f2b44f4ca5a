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

template <class T>
KERF_INLINE Real<T> modulus_at(const T* x) {
  if constexpr (kIsComplex<T>) {
    return square_root(sizes_of<T>(Single<T>::get(x))[0]);
  } else {
    return magnitude(*x);
  }
}

// A vector of them. It takes two vectors of complex numbers.
template <class T>
KERF_INLINE Simd<Real<T>> moduli_at(const T* x) {
  const auto sizes = sizes_of<T>(Wide<T>::get(x));
  if constexpr (kIsComplex<T>) {
    return square_roots(shuffle<[](int lane) { return 2 * lane; }>(
        sizes, sizes_of<T>(Wide<T>::get(x + kLanes<T>))));
  } else {
    return sizes;
  }
}

template <class T>
KERF_INLINE Real<T> add_run_of_moduli(Index n, const T* x, Real<T>* sums) {
  using R = Real<T>;
  using V = Simd<R>;
  if (n < kLanes<R>) {
    R total = 0;
    for (Index i = 0; i < n; ++i) {
      const R modulus = modulus_at(x + i);
      if (sums != nullptr) sums[i] += modulus;
      total += modulus;
    }
    return total;
  }
  // The last vector overlaps the one before it, so its old sums are loaded first.
  const Index last = n - kLanes<R>;
  const V tail = moduli_at(x + last), old_tail = sums != nullptr ? load<V>(sums + last) : V{};
  V lanes{};
  Index i = 0;
  for (; i < last; i += kLanes<R>) {
    const V moduli = moduli_at(x + i);
    if (sums != nullptr) store(sums + i, load<V>(sums + i) + moduli);
    lanes += moduli;
  }
  if (sums != nullptr) store(sums + last, old_tail + tail);
  return fold_to_element<R>(lanes + keep_last(tail, n - i), kAdd);
}

template <class T>
Real<T> add_moduli(Index n, const T* x, Real<T>* sums) {
  return sum_of_runs({0, n}, kTermsInARun * kLanes<Real<T>>, [=](Range run) {
    return add_run_of_moduli(run.size(), x + run.begin,
                             sums != nullptr ? sums + run.begin : nullptr);
  });
}

}  // namespace kerf::KERF_SET
