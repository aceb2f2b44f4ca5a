// Products of a matrix and a vector, and triangular solves.
#include "driver/level2/level2.h"

#include "interface/export.h"
#include "interface/storage.h"

namespace kerf::routines {
namespace {

KERF_PARAMETER(Kl, Size, kl);
KERF_PARAMETER(Ku, Size, ku);

template <class T>
KERF_INLINE Outcome<> gemv(const Context& context, LayoutFlag layout, TransFlag trans, M m, N n,
                           Alpha<T> alpha, const T* a, Lda lda, const T* x, IncX incx, Beta<T> beta,
                           T* y, IncY incy) {
  const Matrix<const T> given = matrix_of(layout, a, m, n, lda);
  KERF_CHECK(layout, trans, m, n, holds(lda, given), incx, incy);
  const BandMatrix<const T> matrix = op(trans, BandMatrix<const T>(given));
  kerf::gemv(context, alpha, matrix, vector_of(x, matrix.columns(), incx), beta,
             vector_of(y, matrix.rows(), incy));
  return flops<T>(2, m, n);
}

template <class T>
Outcome<> gbmv(const Context& context, LayoutFlag layout, TransFlag trans, M m, N n, Kl kl, Ku ku,
               Alpha<T> alpha, const T* a, Lda lda, const T* x, IncX incx, Beta<T> beta, T* y,
               IncY incy) {
  KERF_CHECK(layout, trans, m, n, kl, ku, at_least(lda, kl + ku + 1), incx, incy);
  const BandMatrix<const T> matrix = op(trans, band_of(layout, a, m, n, kl, ku, lda));
  kerf::gemv(context, alpha, matrix, vector_of(x, matrix.columns(), incx), beta,
             vector_of(y, matrix.rows(), incy));
  return flops<T>(2, n, kl + ku + 1);
}

template <class T>
Outcome<> symv(const Context& context, LayoutFlag layout, UploFlag uplo, N n, Alpha<T> alpha,
               const T* a, Lda lda, const T* x, IncX incx, Beta<T> beta, T* y, IncY incy) {
  KERF_CHECK(layout, uplo, n, at_least(lda, n), incx, incy);
  kerf::symv(context, alpha, full_triangle(layout, uplo, a, n, lda), vector_of(x, n, incx), beta,
             vector_of(y, n, incy));
  return flops<T>(2, n, n);
}

template <class T>
Outcome<> sbmv(const Context& context, LayoutFlag layout, UploFlag uplo, N n, K k, Alpha<T> alpha,
               const T* a, Lda lda, const T* x, IncX incx, Beta<T> beta, T* y, IncY incy) {
  KERF_CHECK(layout, uplo, n, k, at_least(lda, k + 1), incx, incy);
  kerf::symv(context, alpha, band_triangle(layout, uplo, a, n, k, lda), vector_of(x, n, incx), beta,
             vector_of(y, n, incy));
  return flops<T>(2, n, 2 * k + 1);
}

template <class T>
Outcome<> spmv(const Context& context, LayoutFlag layout, UploFlag uplo, N n, Alpha<T> alpha,
               const T* ap, const T* x, IncX incx, Beta<T> beta, T* y, IncY incy) {
  KERF_CHECK(layout, uplo, n, incx, incy);
  kerf::symv(context, alpha, packed_triangle(layout, uplo, ap, n), vector_of(x, n, incx), beta,
             vector_of(y, n, incy));
  return flops<T>(2, n, n);
}

template <class T, Operation kOperation>
Outcome<> trxv(const Context& context, LayoutFlag layout, UploFlag uplo, TransFlag trans,
               DiagFlag diag, N n, const T* a, Lda lda, T* x, IncX incx) {
  KERF_CHECK(layout, uplo, trans, diag, n, at_least(lda, n), incx);
  kerf::trxv(context, kOperation, op(trans, full_triangle(layout, uplo, a, n, lda, diag)),
             vector_of(x, n, incx));
  return flops<T>(n, n);
}

template <class T, Operation kOperation>
Outcome<> tbxv(const Context& context, LayoutFlag layout, UploFlag uplo, TransFlag trans,
               DiagFlag diag, N n, K k, const T* a, Lda lda, T* x, IncX incx) {
  KERF_CHECK(layout, uplo, trans, diag, n, k, at_least(lda, k + 1), incx);
  kerf::trxv(context, kOperation, op(trans, band_triangle(layout, uplo, a, n, k, lda, diag)),
             vector_of(x, n, incx));
  return flops<T>(n, 2 * k + 1);
}

template <class T, Operation kOperation>
Outcome<> tpxv(const Context& context, LayoutFlag layout, UploFlag uplo, TransFlag trans,
               DiagFlag diag, N n, const T* ap, T* x, IncX incx) {
  KERF_CHECK(layout, uplo, trans, diag, n, incx);
  kerf::trxv(context, kOperation, op(trans, packed_triangle(layout, uplo, ap, n, diag)),
             vector_of(x, n, incx));
  return flops<T>(n, n);
}

}  // namespace

#define KERF_TRIANGULAR(letter, suffix, T, operation)                    \
  KERF_MATRIX_ROUTINE(letter##tr##suffix, trxv<T, Operation::operation>) \
  KERF_MATRIX_ROUTINE(letter##tb##suffix, tbxv<T, Operation::operation>) \
  KERF_MATRIX_ROUTINE(letter##tp##suffix, tpxv<T, Operation::operation>)
#define KERF_OF_ANY_TYPE(letter, T)          \
  KERF_MATRIX_ROUTINE(letter##gemv, gemv<T>) \
  KERF_MATRIX_ROUTINE(letter##gbmv, gbmv<T>) \
  KERF_TRIANGULAR(letter, mv, T, kMultiply)  \
  KERF_TRIANGULAR(letter, sv, T, kSolve)
KERF_ALL_TYPES(KERF_OF_ANY_TYPE)

#define KERF_SYMMETRIC(full, band, packed, T) \
  KERF_MATRIX_ROUTINE(full, symv<T>)          \
  KERF_MATRIX_ROUTINE(band, sbmv<T>)          \
  KERF_MATRIX_ROUTINE(packed, spmv<T>)
KERF_SYMMETRIC(ssymv, ssbmv, sspmv, float)
KERF_SYMMETRIC(dsymv, dsbmv, dspmv, double)
KERF_SYMMETRIC(chemv, chbmv, chpmv, Complex<float>)
KERF_SYMMETRIC(zhemv, zhbmv, zhpmv, Complex<double>)

}  // namespace kerf::routines
