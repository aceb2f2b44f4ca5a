// Symmetric and Hermitian matrices, and their factors L D L'.
#pragma once

#include "test/support/lapack/families.h"

#define SYMMETRIC_OR_HERMITIAN(is_hermitian, name) \
  ((is_hermitian) ? LAPACK_OR(sy##name, he##name) : LAPACK(sy##name))

namespace kerf::test::lapack {

enum class Symmetry { kPlain, kHermitian };

// A family of the Hermitian routines. For a real type, that of the symmetric ones has made its calls.
template <void (*kBody)(LapackTrial&, Symmetry)>
void as_hermitian(LapackTrial& t) {
  if (t.is_complex()) kBody(t, Symmetry::kHermitian);
}
template <void (*kBody)(LapackTrial&, Symmetry)>
void as_symmetric(LapackTrial& t) {
  kBody(t, Symmetry::kPlain);
}

// The matrix with this lower triangle.
inline Wide mirrored(const Wide& x, Symmetry symmetry) {
  if (symmetry == Symmetry::kHermitian) return hermitian(x);
  return tabulate(x.rows, x.rows, [&](Index i, Index j) { return x(max(i, j), min(i, j)); });
}

// An upper triangle is factored from its end, so it is a lower one reversed. These turn the pivots of
// either into those of the other.
inline Wide reversed_pivots(const Wide& pivots, bool wanted) {
  if (!wanted) return pivots;
  const auto end = static_cast<double>(pivots.rows + 1);
  return tabulate(pivots.rows, 1, [&](Index i, Index) {
    const double pivot = pivots(pivots.rows - 1 - i, 0).real();
    return std::copysign(end, pivot) - pivot;
  });
}

// Which elements of the stored factors are D's. The pivots must be valid.
inline Part in_d(const Wide& pivots) {
  std::vector<Index> block(pivots.rows);
  for (Index i = 0; i < pivots.rows; ++i) {
    block[i] = i;
    if (pivots(i, 0).real() > 0) continue;
    block[i + 1] = i;
    ++i;
  }
  return [block](Index i, Index j) { return block[i] == block[j]; };
}

// The info that tells of the first zero that elimination meets in D.
inline Index first_zero_in_d(const Wide& factors, const Wide& pivots, const Triangle& triangle) {
  for (Index step = 0; step < pivots.rows; ++step) {
    const Index i = triangle.is_upper ? pivots.rows - 1 - step : step;
    if (pivots(i, 0).real() > 0 && factors(i, i) == 0.0) return i + 1;
  }
  return 0;
}

// Well conditioned factors as sytrf stores them, unless the data are singular. Special data have no
// block of order 1 but perhaps the first and the last.
struct Ldlt {
  Ldlt(LapackTrial& t, Symmetry symmetry)
      : n(t.size()), triangle(t, false), factors(dominant(t, n, n)), pivots(n, 1) {
    for (Index j = 0; j < n; ++j) {
      const bool is_pair = j + 1 < n && ((t.has(Data::kSpecial) && j > 0) || t.one_in(2));
      const Index last = is_pair ? j + 1 : j;
      const auto swapped = static_cast<double>(1 + last + t.below(t.one_in(4) ? 1 : n - last));
      pivots(j, 0) = pivots(last, 0) = is_pair ? -swapped : swapped;
      if (symmetry == Symmetry::kHermitian)
        for (const Index i : {j, last})
          factors(i, i) = std::copysign(std::abs(factors(i, i)), factors(i, i).real());
      if (is_pair) {
        factors(last, j) += 1.5 * unit(t);
        for (const Index i : {j, last}) factors(i, i) *= t.pick({0.0, 0.2});
      } else if (t.has(Data::kSingular) && t.below(n) < 3) {
        factors(j, j) = 0;
      }
      j = last;
    }
    factors = reversed(factors, triangle.is_upper);
    pivots = reversed_pivots(pivots, triangle.is_upper);
  }

  Index n;
  Triangle triangle;
  Wide factors, pivots;
};

}  // namespace kerf::test::lapack
