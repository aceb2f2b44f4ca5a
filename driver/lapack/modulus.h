// The length of a complex number, or of a pair of real ones, over the whole range.
#pragma once

#include <cmath>

#include "driver/runtime/system.h"
#include "kernel/vector_kernels.h"

namespace kerf {

template <class R>
[[gnu::noinline]] R modulus_by_scaling(R x, R y) {
  const KeepErrno keep;
  return std::isnan(x) ? x : std::isnan(y) ? y : std::hypot(x, y);
}

template <class T>
inline Real<T> modulus(T x) {
  if constexpr (kIsComplex<T>) {
    constexpr Real<T> kMost = SquareLimits<Real<T>>::kMost;
    const Real<T> re = magnitude(x.re), im = magnitude(x.im);
    if (re == 0 || im == 0) return re + im;
    if (re < kMost && im < kMost && re > 1 / kMost && im > 1 / kMost)
      return square_root(re * re + im * im);
    return modulus_by_scaling(re, im);
  } else {
    return magnitude(x);
  }
}

// x / modulus(x), or 1 if that is no normal number.
template <class T>
inline T direction_of(T x) {
  if constexpr (kIsComplex<T>) {
    const Real<T> size = modulus(x);
    return size > std::numeric_limits<Real<T>>::min() ? T(x.re / size, x.im / size) : T(1);
  } else {
    return x < 0 ? -1 : 1;
  }
}

}  // namespace kerf
