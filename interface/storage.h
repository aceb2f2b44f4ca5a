// Folds a call's pointers, flags and leading dimensions into the driver's views.
#pragma once

#include <utility>

#include "driver/level2/band_matrix.h"
#include "interface/errors.h"

namespace kerf {

// With a negative increment, a vector starts at the high end of its memory.
template <class T>
KERF_INLINE Vector<T> vector_of(T* data, Index n, Index increment) {
  if (increment == 1) [[likely]]
    return {data, n};
  return {increment < 0 && n > 0 ? data + (1 - n) * increment : data, n, increment};
}

// op(X), which is rows × columns.
template <class T>
KERF_INLINE Matrix<T> matrix_of(Layout layout, T* data, Index rows, Index columns, Index ld,
                                Trans trans = Trans::kNo) {
  return {data,
          rows,
          columns,
          ld,
          transposes(trans) ? transposed(layout) : layout,
          kIsComplex<T> && conjugates(trans)};
}

// op(X), for any view X.
template <class AnyView>
KERF_INLINE AnyView op(Trans trans, const AnyView& x) {
  return (transposes(trans) ? x.transposed() : x).conjugate(conjugates(trans));
}

// That of a column, or of a row if the matrix is row-major.
template <class T>
KERF_INLINE Index stored_length(const Matrix<T>& x) {
  return x.by_columns() ? x.rows : x.columns;
}

// For KERF_CHECK.
template <class Ld, class T>
KERF_INLINE AtLeast<Ld> holds(Ld ld, const Matrix<T>& x) {
  return {ld, stored_length(x)};
}

// kl diagonals below the main one, and ku above.
template <class T>
KERF_INLINE BandMatrix<T> band_of(Layout layout, T* a, Index m, Index n, Index kl, Index ku,
                                  Index lda) {
  if (layout == Layout::kRowMajor) {
    std::swap(m, n);
    std::swap(kl, ku);
  }
  return {{a + ku, m, n, lda - 1, 0, min(kl, m - 1), min(ku, n - 1)}, layout};
}

// The triangle in the stored columns, which are the rows of a row-major matrix.
KERF_INLINE Uplo stored_uplo(Layout layout, Uplo uplo) {
  return layout == Layout::kColumnMajor ? uplo : transposed(uplo);
}

template <class T>
KERF_INLINE BandMatrix<T> full_triangle(Layout layout, Uplo uplo, T* a, Index n, Index lda,
                                        Diag diag = Diag::kNonUnit) {
  return Triangle<T>{{a, n, n, lda, layout}, uplo, diag};
}

template <class T>
KERF_INLINE BandMatrix<T> band_triangle(Layout layout, Uplo uplo, T* a, Index n, Index k, Index lda,
                                        Diag diag = Diag::kNonUnit) {
  const bool lower = uplo == Uplo::kLower;
  return {band_of(layout, a, n, n, lower ? k : 0, lower ? 0 : k, lda).stored, layout,
          /*conjugate=*/false, stored_uplo(layout, uplo), diag};
}

template <class T>
KERF_INLINE BandMatrix<T> packed_triangle(Layout layout, Uplo uplo, T* a, Index n,
                                          Diag diag = Diag::kNonUnit) {
  const Uplo stored = stored_uplo(layout, uplo);
  return {stored == Uplo::kLower ? Banded<T>{a, n, n, n - 1, -1, n - 1, 0}
                                 : Banded<T>{a, n, n, 1, 1, 0, n - 1},
          layout, /*conjugate=*/false, stored, diag};
}

}  // namespace kerf
