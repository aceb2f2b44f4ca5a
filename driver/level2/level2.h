// Level 2. A Matrix or a Triangle will do wherever a BandMatrix is asked for. Sizes may be 0.
#pragma once

#include "driver/level1/vectors.h"
#include "driver/level2/band_matrix.h"
#include "driver/level2/points.h"

namespace kerf {

// alpha * x * transpose(y), either of them conjugated.
template <class T>
struct OuterProduct {
  T alpha;
  Vector<const T> x;
  bool conjugate_x;
  Vector<const T> y;
  bool conjugate_y;
  bool skips_zeros = true;  // As RankOne does.

  // For a contiguous x that needs no conjugating.
  KERF_INLINE RankOne<T> as_it_lies() const { return {alpha, x.data, y.view(), conjugate_y}; }
};

// The term for the matrix as it is stored, which is the transpose if that is row-major. Field by field:
// a wide copy would stall on the narrow stores that have just made the original.
template <class T>
KERF_INLINE OuterProduct<T> stored_term(T alpha, Vector<const T> x, Vector<const T> y,
                                        bool conjugate_y, bool by_columns) {
  const auto either = [=](Vector<const T> first, Vector<const T> second) {
    return Vector<const T>{by_columns ? first.data : second.data,
                           by_columns ? first.size : second.size,
                           by_columns ? first.stride : second.stride};
  };
  return {alpha, either(x, y), conjugate_y && !by_columns, either(y, x), conjugate_y && by_columns};
}

template <class T>
KERF_INLINE bool is_few_by_long(const Tuning& tuning, const Banded<T>& a) {
  return is_few_by_long<T>(tuning, a.m, a.n) && a.is_rectangle();
}

template <class T>
KERF_INLINE bool multiplies_points(const Tuning& tuning, const BandMatrix<T>& a) {
  return is_few_by_long(tuning, a.stored) && (a.by_columns() || a.stored.m <= kMostCoordinates ||
                                              a.stored.m * kBytes<T> >= tuning.least_summed_bytes);
}

template <class T>
KERF_INLINE bool has_short_columns(const Tuning& tuning, const Banded<T>& a) {
  if (a.m == 1) return a.n > kMostCoordinates && a.is_rectangle();
  return a.m <= kMostJoined<T> && a.m * kBytes<T> < tuning.parted_bytes &&
         is_few_by_long(tuning, a);
}

// These cut a call into blocks for the kernels and the threads. No size is zero.
template <class T>
void gemv_in_blocks(const Context& context, T alpha, const BandMatrix<const T>& a,
                    Strided<const T> x, T beta, Strided<T> y);
template <class T>
void symv_in_blocks(const Context& context, T alpha, const Banded<const T>& a, bool conjugated,
                    Strided<const T> x, Strided<T> y);
template <class T>
void ger_in_blocks(const Context& context, const OuterProduct<T>* terms, int count,
                   const Banded<T>& a);
template <class T>
void trxv_in_blocks(const Context& context, Operation operation, const BandMatrix<const T>& a,
                    Strided<T> x);

// y = alpha * A * x + beta * y. As in the reference, an empty A leaves y alone.
template <class T>
KERF_INLINE void gemv(const Context& context, In<T> alpha, const In<BandMatrix<const T>>& a,
                      In<Vector<const T>> x, In<T> beta, Vector<T> y) {
  if (a.empty()) return;
  // The kernels need the vector that runs along the stored columns to be contiguous.
  if (!is_small(a.stored) || multiplies_points(context.tuning, a) || alpha == T(0) ||
      (a.by_columns() ? y.stride : x.stride) != 1)
    return gemv_in_blocks(context, alpha, a, x.view(), beta, y.view());
  if (!a.by_columns())
    return context.vectors<T>().gemv_t(a.stored, a.conjugated, alpha, x.data, beta, y.view(),
                                       /*beyond_l2=*/false);
  scale_by_beta(context, beta, y);
  context.vectors<T>().gemv_n(a.stored, a.conjugated, alpha, x.view(), y.data);
}

// The same for a symmetric matrix, or if complex a Hermitian one, of which `a` is a triangle.
template <class T>
KERF_INLINE void symv(const Context& context, In<T> alpha, const In<BandMatrix<const T>>& a,
                      In<Vector<const T>> x, In<T> beta, Vector<T> y) {
  scale_by_beta(context, beta, y);
  if (a.empty() || alpha == T(0)) return;
  // The transpose of a Hermitian matrix is its conjugate.
  symv_in_blocks(context, alpha, a.stored, a.conjugated == a.by_columns(), x.view(), y.view());
}

// A += alpha * x * transpose(y), or with `conjugate_y` its adjoint.
template <class T>
KERF_INLINE void ger(const Context& context, T alpha, In<Vector<const T>> x, In<Vector<const T>> y,
                     bool conjugate_y, const In<BandMatrix<T>>& a) {
  if (a.empty() || alpha == T(0)) return;
  const OuterProduct<T> term = stored_term(alpha, x, y, conjugate_y, a.by_columns());
  if (!is_small(a.stored) || has_short_columns(context.tuning, a.stored) || term.x.stride != 1 ||
      term.conjugate_x)
    return ger_in_blocks(context, &term, 1, a.stored);
  const RankOne<T> one = term.as_it_lies();
  context.vectors<T>().ger(a.stored, &one, 1);
}

// Rounding must leave no imaginary part on the diagonal of a Hermitian matrix.
template <class T>
KERF_INLINE void make_diagonal_real(const Banded<T>& a) {
  for (Index j = 0; kIsComplex<T> && j < a.n; ++j) a.column(j)[j] = real(a.column(j)[j]);
}

// A += alpha * x * adjoint(x), in one triangle. If complex, this is her.
template <class T>
KERF_INLINE void syr(const Context& context, Real<T> alpha, Vector<const T> x,
                     const In<BandMatrix<T>>& a) {
  if (alpha == 0) return;
  ger<T>(context, alpha, x, x, kIsComplex<T>, a);
  make_diagonal_real(a.stored);
}

// A += alpha * x * adjoint(y), and the adjoint of that, in one triangle. If complex, this is her2.
template <class T>
KERF_INLINE void syr2(const Context& context, T alpha, In<Vector<const T>> x, In<Vector<const T>> y,
                      const In<BandMatrix<T>>& a) {
  if (a.empty() || alpha == T(0)) return;
  const OuterProduct<T> terms[] = {
      stored_term(alpha, x, y, kIsComplex<T>, a.by_columns()),
      stored_term(conjugate(alpha), y, x, kIsComplex<T>, a.by_columns())};
  if (is_small(a.stored) && x.stride == 1 && y.stride == 1 && !(kIsComplex<T> && !a.by_columns())) {
    const RankOne<T> both[] = {terms[0].as_it_lies(), terms[1].as_it_lies()};
    context.vectors<T>().ger(a.stored, both, 2);
  } else {
    ger_in_blocks(context, terms, 2, a.stored);
  }
  make_diagonal_real(a.stored);
}

// x = A * x, or inverse(A) * x, for a triangular A.
template <class T>
KERF_INLINE void trxv(const Context& context, Operation operation, const In<BandMatrix<const T>>& a,
                      Vector<T> x) {
  if (!a.empty()) trxv_in_blocks(context, operation, a, x.view());
}

}  // namespace kerf
