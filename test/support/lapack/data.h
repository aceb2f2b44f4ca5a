// Inputs that several LAPACK routines share.
#pragma once

#include "test/support/lapack/algebra.h"

namespace kerf::test::lapack {

inline Wide unwritten(Index count) { return {max(0, count), 1, NAN}; }

inline Z unit(LapackTrial& t) {
  return t.pick({-1.0, 1.0}) * (t.is_complex() && t.one_in(2) ? Z(0, 1) : 1);
}

// It and its triangles are well conditioned.
inline Wide dominant(LapackTrial& t, Index rows, Index columns, bool positive = false) {
  Wide a =
      sum(Wide(rows, columns), 0.4 / std::sqrt(max(rows, columns) + 1), t.values(rows, columns));
  for (Index j = 0; j < min(rows, columns); ++j)
    a(j, j) = positive ? 1.5 + a(j, j).real() : 1.5 * unit(t) + a(j, j);
  return a;
}

// Zeroes one or two pivots if the data are singular, and returns the info that tells of it.
inline Index zero_pivots(LapackTrial& t, Wide& a) {
  if (!t.has(Data::kSingular) || a.rows == 0) return 0;
  const Index first = t.below(a.rows), second = first + t.below(a.rows - first);
  a(first, first) = a(second, second) = 0;
  return first + 1;
}

inline Wide random_pivots(LapackTrial& t, Index n) {
  return tabulate(n, 1,
                  [&](Index i, Index) { return static_cast<double>(1 + i + t.below(n - i)); });
}

// Returns whether it has put a NaN or an Inf where it will be read.
inline bool spoil(LapackTrial& t, Wide& a, const Part& part = everywhere) {
  if (a.elements.empty() || (!t.has(Data::kNan) && !t.has(Data::kInfinite))) return false;
  Index i = t.below(a.rows), j = t.below(a.columns);
  if (!part(i, j)) std::swap(i, j);
  if (!part(i, j)) return false;
  a(i, j).real(t.has(Data::kNan) ? NAN : -INFINITY);
  return true;
}

// A Hermitian routine must not use its diagonal's imaginary parts.
inline Wide with_junk(LapackTrial& t, Wide a) {
  for (Index j = 0; j < a.rows && t.is_complex(); ++j) a(j, j).imag(a(j, j).real());
  return a;
}

// Special data have their first rows and columns reduced to a band already, so that tau is 0 there
// unless the band is complex.
inline Wide to_reduce(LapackTrial& t, Index rows, Index columns, Index under, Index over) {
  Wide a = t.values(rows, columns);
  if (!t.has(Data::kSpecial)) return a;
  const Index done = t.below(min(rows, columns) + 2), empty = t.below(2 * columns);
  const bool is_real = t.one_in(2);
  return tabulate(rows, columns, [&](Index i, Index j) -> Z {
    if (min(i, j) >= done) return j == empty ? 0 : a(i, j);
    return i - j > under || j - i > over || j == empty ? 0 : is_real ? a(i, j).real() : a(i, j);
  });
}

// Any factors that make these vectors' reflectors unitary, with 0 among them.
inline Wide taus_for(LapackTrial& t, const Wide& v) {
  return tabulate(v.columns, 1, [&](Index j, Index) -> Z {
    const double angle = t.is_complex() ? 0.1 * static_cast<double>(t.below(20) - 10) : 0;
    return t.one_in(12) ? 0 : (1.0 + std::polar(1.0, angle)) / squares(v, j);
  });
}

// An upper triangle is the adjoint of a lower one.
struct Triangle {
  Triangle(LapackTrial& t, bool may_be_unit)
      : is_upper(t.one_in(2)), is_unit(may_be_unit && t.one_in(3)) {}

  char uplo() const { return is_upper ? 'U' : 'L'; }
  char diag() const { return is_unit ? 'U' : 'N'; }
  Part part() const {
    return is_unit ? (is_upper ? over_diagonal : under_diagonal) : (is_upper ? in_upper : in_lower);
  }
  Wide stored(const Wide& lower) const { return adjoint(lower, is_upper); }
  Wide lower(const Wide& x) const {
    return is_unit ? unit_lower(stored(x), x.rows) : only(in_lower, stored(x));
  }

  bool is_upper, is_unit;
};

}  // namespace kerf::test::lapack
