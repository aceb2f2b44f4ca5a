// Whether LU meets an exact zero in a singular matrix is luck. These decide it instead: for any
// small square, and for a larger one that has two equal rows or columns.
#pragma once

#include <bit>
#include <cmath>
#include <limits>

#include "driver/lapack/pivots.h"
#include "kernel/limits.h"
#include "kernel/unrolling.h"

namespace kerf {

constexpr Index kLargestDecidedOrder = kLargestSmallLu;

constexpr Index kOneBit = 1 << 24;

// About log2(larger / smaller), in units of kOneBit. It is read from the bits of two numbers that
// are not negative, and so raises no flag.
template <class R>
KERF_INLINE Index bits_between(R smaller, R larger) {
  using Bits = std::conditional_t<sizeof(R) == sizeof(float), std::int32_t, Index>;
  const Index difference = std::bit_cast<Bits>(larger) - std::bit_cast<Bits>(smaller);
  return sizeof(R) == sizeof(float) ? difference * 2 : difference >> 28;
}

// Rounding is coarser among the subnormals, so no column is taken to be smaller.
template <class T>
constexpr Real<T> kLeastScale =
    std::numeric_limits<Real<T>>::min() / std::numeric_limits<Real<T>>::epsilon();

// Rounding leaves a singular matrix a determinant near eps, on the scale of U's columns, though no
// one pivot need be small. This many bits of it are surely lost. The inverses of L and U can each
// hide one for every column, as Wilkinson's and Kahan's matrices do, though few hide any.
template <class T>
constexpr Index bits_surely_lost(Index order) {
  return std::numeric_limits<Real<T>>::digits - 2 - 2 * max(order - 2, 1);
}

// Most matrices lose fewer.
constexpr Index bits_seldom_lost(Index order) { return 8 + order / 4; }

// getrf, which keeps a copy of A to decide by.
template <class T>
Index lu_of_small_square(const Context& context, const Matrix<T>& a, const Pivots& pivots);

// Whether these factors of a small square, with no zero pivot, may be those of a singular matrix.
// `scale` is its largest element, which is quicker to find than those of U, and clears most.
template <class T>
bool may_be_singular(const Context& context, const Matrix<const T>& lu, Real<T> scale);

// The same for factors in registers, by columns, whose pivots have safe inverses.
template <class T, int kOrder>
KERF_INLINE bool may_be_singular(const T (&lu)[kOrder][kOrder]) {
  static_assert(bits_surely_lost<T>(kOrder) >= bits_seldom_lost(kOrder), "the test can mislead");
  Index lost = 0;
  KERF_UNROLL
  for (int j = 1; j < kOrder; ++j) {
    Real<T> scale = kLeastScale<T>;
    KERF_UNROLL
    for (int i = 0; i <= j; ++i) scale = scale > magnitude(lu[j][i]) ? scale : magnitude(lu[j][i]);
    lost += bits_between(magnitude(lu[j][j]), scale);
  }
  return lost > bits_surely_lost<T>(kOrder) * kOneBit;
}

template <class T>
bool is_finite(const Matrix<const T>& a) {
  for (Index j = 0; j < a.columns; ++j)
    for (Index i = 0; i < a.rows; ++i)
      if (!std::isfinite(real(a(i, j))) || !std::isfinite(imaginary(a(i, j)))) return false;
  return true;
}

// If the small square A is exactly singular, stores its factors, with a zero pivot where exact
// arithmetic has its first, and returns that info. Otherwise it returns 0, and stores nothing.
template <class T>
Index factor_if_singular(const Matrix<const T>& a, const Matrix<T>& lu, const Pivots& pivots);

// Two equal columns, or rows. `second` is 0 if there are none.
struct Twins {
  Index first = 0, second = 0;
  bool are_rows = false;
};

// If a finite square has twins, makes the second one zero, so that LU is sure to meet a zero pivot.
template <class T>
Twins set_twin_aside(const Matrix<T>& a);

// Makes the factors of that matrix into those of A as it was.
template <class T>
void restore_twin(const Twins& twins, const Matrix<T>& lu, const Pivots& pivots);

}  // namespace kerf
