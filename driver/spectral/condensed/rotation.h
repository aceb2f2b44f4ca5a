// The plane rotations that the iterations share.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "driver/lapack/range.h"

namespace kerf {

template <class R>
constexpr R kEpsilon = std::numeric_limits<R>::epsilon();
template <class R>
constexpr R kLeastNormal = std::numeric_limits<R>::min();

// [ cosine sine] [f]   [length]
// [-sine cosine] [g] = [  0   ]     As in LAPACK, the cosine is not negative.
template <class R>
struct Givens {
  R cosine, sine, length;
};

template <class R>
KERF_INLINE Givens<R> givens_of_squares(R f, R g, R squares) {
  // Adding 0 makes a zero positive.
  const R length = std::copysign(square_root(squares), f + 0);
  return {f / length, g / length, length};
}

template <class R>
[[gnu::noinline]] Givens<R> givens_of_tiny(R f, R g) {
  constexpr R kFactor = sizeof(R) == 4 ? 0x1p100 : 0x1p600;
  if (g == 0) return {1, 0, f};
  f *= kFactor;
  g *= kFactor;
  const Givens<R> scaled = givens_of_squares(f, g, f * f + g * g);
  return {scaled.cosine, scaled.sine, scaled.length / kFactor};
}

// The squares must not overflow.
template <class R>
KERF_INLINE Givens<R> givens(R f, R g) {
  const R squares = f * f + g * g;
  if (squares < kLeastNormal<R> / kEpsilon<R>) [[unlikely]]
    return givens_of_tiny(f, g);
  return givens_of_squares(f, g, squares);
}

template <class R>
KERF_INLINE R hypotenuse(R x, R y) {
  return magnitude(givens(x, y).length);
}

}  // namespace kerf
