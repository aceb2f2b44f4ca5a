// The real tridiagonal and bidiagonal matrices that the reductions leave, and their diagonalization.
#pragma once

#include "driver/spectral/condensed/basis.h"
#include "driver/spectral/condensed/rotation.h"

namespace kerf {

// d is the diagonal, and e lies beside it. Both are finite.
template <class R>
struct Condensed {
  R *d, *e;
  Index order;

  Condensed part(Range range) const { return {d + range.begin, e + range.begin, range.size()}; }

  R largest() const {
    R most = magnitude(d[0]);
    for (Index i = 1; i < order; ++i) most = std::max({most, magnitude(d[i]), magnitude(e[i - 1])});
    return most;
  }
  void scale(R factor) const {
    d[0] *= factor;
    for (Index i = 1; i < order; ++i) {
      d[i] *= factor;
      e[i - 1] *= factor;
    }
  }
  // The block from `begin` to the first element of e that is negligible beside its neighbours.
  Range block_from(Index begin, R epsilon) const {
    const auto joins = [=, this](Index i) {
      const R left = magnitude(d[i]), right = magnitude(d[i + 1]), size = magnitude(e[i]);
      return size > epsilon * std::max(left, right) ||
             size > epsilon / 2 * square_root(left) * square_root(right);
    };
    Index end = begin + 1;
    while (end < order && joins(end - 1)) ++end;
    return {begin, end};
  }
};

// In all four, d gets the values, and e is destroyed. Eigenvalues ascend, and singular values descend.

// The QR iterations, to the precision `epsilon`. They need no memory, and keep the small values of a
// graded matrix accurate. They return false if they give up, which no matrix is known to make them do.
template <class R>
[[nodiscard]] bool iterate_tridiagonal(const Condensed<R>& t, R epsilon, Basis<R>& vectors);
template <class R>
[[nodiscard]] bool iterate_bidiagonal(const Condensed<R>& b, Uplo uplo, R epsilon, Basis<R>& left,
                                      Basis<R>& right);

// Divide and conquer, whose errors are small only beside the largest value. A matrix of vectors is
// square and column-major, or else has no rows.
template <class R>
Index bytes_to_divide(const Context& context, Index order, bool has_vectors);
template <class R>
[[nodiscard]] bool divide_tridiagonal(const Context& context, const Condensed<R>& t,
                                      const Matrix<R>& vectors, Room room);
// Of an upper one.
template <class R>
[[nodiscard]] bool divide_bidiagonal(const Context& context, const Condensed<R>& b,
                                     const Matrix<R>& left, const Matrix<R>& right, Room room);

// gesvd of a real 2 × 2 matrix, by the same steps with nothing around them. It returns false, and writes
// nothing, if the matrix needs care: for its range, or because rounding could decide a sign.
template <class R>
bool decompose_order_2(const Matrix<R>& a, R* values, const Matrix<R>& u, const Matrix<R>& vt);

// The estimate of Demmel and Kahan, which is within a factor of the root of the order.
template <class R>
R least_singular_value(const Condensed<R>& b);

}  // namespace kerf
