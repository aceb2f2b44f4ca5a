// Plain linear algebra, for LAPACK's inputs. Products are the BLAS's, which has tests of its own.
#pragma once

#include <algorithm>

#include "cblas.h"
#include "test/support/lapack/trial.h"

namespace kerf::test::lapack {

inline bool everywhere(Index /*i*/, Index /*j*/) { return true; }
inline bool in_lower(Index i, Index j) { return i >= j; }
inline bool in_upper(Index i, Index j) { return i <= j; }
inline bool under_diagonal(Index i, Index j) { return i > j; }
inline bool over_diagonal(Index i, Index j) { return i < j; }

template <class Element>
Wide tabulate(Index rows, Index columns, Element element) {
  Wide x(rows, columns);
  for (Index j = 0; j < columns; ++j)
    for (Index i = 0; i < rows; ++i) x(i, j) = element(i, j);
  return x;
}

// The top left corner, continued with `fill`, which also replaces what is outside `part`.
inline Wide cut(const Wide& x, Index rows, Index columns, const Part& part = everywhere,
                Z fill = 0) {
  return tabulate(rows, columns, [&](Index i, Index j) {
    return i < x.rows && j < x.columns && part(i, j) ? x(i, j) : fill;
  });
}

inline Wide only(const Part& part, const Wide& x) { return cut(x, x.rows, x.columns, part); }

inline Wide adjoint(const Wide& x, bool wanted = true) {
  if (!wanted) return x;
  return tabulate(x.columns, x.rows, [&](Index i, Index j) { return conj(x(j, i)); });
}

// The last row and column first.
inline Wide reversed(Wide x, bool wanted) {
  if (wanted) std::ranges::reverse(x.elements);
  return x;
}

inline Wide scaled(const Wide& x, int exponent, const Part& part = everywhere) {
  if (exponent == 0) return x;
  const double half = std::ldexp(1.0, exponent / 2),
               rest = std::ldexp(1.0, exponent - exponent / 2);
  return tabulate(x.rows, x.columns,
                  [&](Index i, Index j) { return part(i, j) ? x(i, j) * half * rest : x(i, j); });
}

inline Wide sum(const Wide& x, double factor, const Wide& y) {
  return tabulate(x.rows, x.columns, [&](Index i, Index j) { return x(i, j) + factor * y(i, j); });
}

inline Wide times(const Wide& a, const Wide& b) {
  Wide c(a.rows, b.columns);
  const Z one = 1, zero = 0;
  cblas_zgemm_64(CblasColMajor, CblasNoTrans, CblasNoTrans, c.rows, c.columns, a.columns, &one,
                 a.elements.data(), max(1, a.rows), b.elements.data(), max(1, b.rows), &zero,
                 c.elements.data(), max(1, c.rows));
  return c;
}

// The first `count` columns, with ones on the diagonal that is `shift` under the main one.
inline Wide unit_lower(const Wide& x, Index count, Index shift = 0) {
  return tabulate(x.rows, count, [&](Index i, Index j) {
    return i > j + shift ? x(i, j) : Z(i == j + shift ? 1 : 0);
  });
}

// The Hermitian matrix with this lower triangle.
inline Wide hermitian(const Wide& x) {
  return tabulate(x.rows, x.rows, [&](Index i, Index j) {
    return i == j ? x(i, j).real() : i > j ? x(i, j) : conj(x(j, i));
  });
}

inline Index row_of(const Wide& pivots, Index at) {
  return static_cast<Index>(pivots(at, 0).real()) - 1;
}

// P L U
inline Wide from_lu(const Wide& lu, const Wide& pivots) {
  Wide a = times(unit_lower(lu, pivots.rows), cut(lu, pivots.rows, lu.columns, in_upper));
  for (Index i = pivots.rows - 1; i >= 0; --i)
    for (Index j = 0; j < a.columns; ++j) std::swap(a(i, j), a(row_of(pivots, i), j));
  return a;
}

inline double squares(const Wide& x, Index column, Index from = 0) {
  double total = 0;
  for (Index i = from; i < x.rows; ++i) total += norm(x(i, column));
  return total;
}

}  // namespace kerf::test::lapack
