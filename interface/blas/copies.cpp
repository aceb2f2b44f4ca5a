// Copies and sums of matrices, with OpenBLAS's signatures.
#include "driver/level3/copies.h"

#include "interface/export.h"
#include "interface/storage.h"

namespace kerf::routines {
namespace {

KERF_PARAMETER(Rows, Size, rows);
KERF_PARAMETER(Columns, Size, cols);

// op(A), and in a row-major call its transpose, since the driver writes B by columns.
template <class T>
Matrix<T> source_of(Layout layout, Trans trans, T* a, Index rows, Index columns, Index lda) {
  const Matrix<T> source = op(trans, matrix_of(layout, a, rows, columns, lda));
  return layout == Layout::kColumnMajor ? source : source.transposed();
}

template <class T>
Outcome<> omatcopy(const Context& context, LayoutFlag layout, TransFlag trans, Rows rows,
                   Columns cols, Alpha<T> alpha, const T* a, Lda lda, T* b, Ldb ldb) {
  const Matrix<const T> source = source_of(layout, trans, a, rows, cols, lda);
  KERF_CHECK(layout, trans, rows, cols, holds(lda, source), at_least(ldb, source.rows));
  kerf::omatcopy<T>(context, alpha, source, {b, source.rows, source.columns, ldb});
  return {};
}

template <class T>
Outcome<> imatcopy(const Context& context, LayoutFlag layout, TransFlag trans, Rows rows,
                   Columns cols, Alpha<T> alpha, T* a, Lda lda, Ldb ldb) {
  const Matrix<T> source = source_of(layout, trans, a, rows, cols, lda);
  KERF_CHECK(layout, trans, rows, cols, holds(lda, source), at_least(ldb, source.rows));
  kerf::imatcopy<T>(context, alpha, source, ldb);
  return {};
}

// C = alpha * A + beta * C
template <class T>
Outcome<> geadd(const Context& context, LayoutFlag layout, M m, N n, Alpha<T> alpha, const T* a,
                Lda lda, Beta<T> beta, T* c, Ldc ldc) {
  const Matrix<const T> source = matrix_of(layout, a, m, n, lda);
  const Matrix<T> result = matrix_of(layout, c, m, n, ldc);
  KERF_CHECK(layout, m, n, holds(lda, source), holds(ldc, result));
  kerf::geadd(context, alpha, source, beta, result);
  return flops<T>(3, m, n);
}

}  // namespace

#define KERF_COPIES(letter, T)                 \
  KERF_MATRIX_ROUTINE(letter##geadd, geadd<T>) \
  KERF_ROUTINE(letter##omatcopy, omatcopy<T>)  \
  KERF_ROUTINE(letter##imatcopy, imatcopy<T>)
KERF_ALL_TYPES(KERF_COPIES)

}  // namespace kerf::routines
