// Products of a matrix and a vector, and triangular solves.
#include "driver/level2/gemv.h"

#include "driver/level1/vectors.h"
#include "interface/export.h"
#include "interface/storage.h"

namespace kerf {
namespace {

template <class T>
KERF_INLINE Fault general(const KernelSet& set, Layout layout, Trans trans,
                          const Banded<const T>& a, T alpha, const T* x, Index incx, T beta, T* y,
                          Index incy) {
  KERF_CHECK_INCREMENT(incx);
  KERF_CHECK_INCREMENT(incy);
  if (a.m == 0 || a.n == 0) return {};
  const bool transposed = !by_columns(layout, trans), conjugated = trans == Trans::kConjugate;
  const Strided<const T> input = vector_of(x, transposed ? a.m : a.n, incx);
  const Strided<T> output = vector_of(y, transposed ? a.n : a.m, incy);
  if (!is_small(a) || alpha == T(0) || (transposed ? incx : incy) != 1) {
    Level2<T>::multiply(set, a, transposed, conjugated, alpha, input, beta, output);
  } else if (transposed) {
    set.typed<T>().gemv_t(a, conjugated, alpha, x, beta, output);
  } else {
    if (beta != T(1)) Level1<T>::scale_by_beta(set, a.m, beta, output);
    set.typed<T>().multiply(a, conjugated, alpha, input, y);
  }
  return {};
}

template <class T>
KERF_INLINE Fault gemv(const KernelSet& set, Layout layout, Trans trans, Index m, Index n, T alpha,
                       const T* a, Index lda, const T* x, Index incx, T beta, T* y, Index incy) {
  KERF_CHECK_FLAG(layout);
  KERF_CHECK_FLAG(trans);
  KERF_CHECK_SIZE(m);
  KERF_CHECK_SIZE(n);
  KERF_CHECK_LD(lda, least_ld(layout, Trans::kNo, m, n));
  return general(set, layout, trans, full_matrix(layout, a, m, n, lda), alpha, x, incx, beta, y,
                 incy);
}

template <class T>
Fault gbmv(const KernelSet& set, Layout layout, Trans trans, Index m, Index n, Index kl, Index ku,
           T alpha, const T* a, Index lda, const T* x, Index incx, T beta, T* y, Index incy) {
  KERF_CHECK_FLAG(layout);
  KERF_CHECK_FLAG(trans);
  KERF_CHECK_SIZE(m);
  KERF_CHECK_SIZE(n);
  KERF_CHECK_SIZE(kl);
  KERF_CHECK_SIZE(ku);
  KERF_CHECK_LD(lda, kl + ku + 1);
  return general(set, layout, trans, band_matrix(layout, a, m, n, kl, ku, lda), alpha, x, incx,
                 beta, y, incy);
}

// The transpose of a Hermitian matrix is its conjugate.
template <class T>
Fault symmetric(const KernelSet& set, Layout layout, const Banded<const T>& a, T alpha, const T* x,
                Index incx, T beta, T* y, Index incy) {
  KERF_CHECK_INCREMENT(incx);
  KERF_CHECK_INCREMENT(incy);
  if (a.n != 0)
    Level2<T>::multiply_symmetric(set, a, layout == Layout::kRowMajor, alpha,
                                  vector_of(x, a.n, incx), beta, vector_of(y, a.n, incy));
  return {};
}

template <class T>
Fault symv(const KernelSet& set, Layout layout, Uplo uplo, Index n, T alpha, const T* a, Index lda,
           const T* x, Index incx, T beta, T* y, Index incy) {
  KERF_CHECK_ALL(check_triangle(layout, uplo, n));
  KERF_CHECK_LD(lda, n);
  return symmetric(set, layout, full_triangle(is_lower(layout, uplo), a, n, lda), alpha, x, incx,
                   beta, y, incy);
}

template <class T>
Fault sbmv(const KernelSet& set, Layout layout, Uplo uplo, Index n, Index k, T alpha, const T* a,
           Index lda, const T* x, Index incx, T beta, T* y, Index incy) {
  KERF_CHECK_ALL(check_triangle(layout, uplo, n));
  KERF_CHECK_SIZE(k);
  KERF_CHECK_LD(lda, k + 1);
  return symmetric(set, layout, band_triangle(is_lower(layout, uplo), a, n, k, lda), alpha, x, incx,
                   beta, y, incy);
}

template <class T>
Fault spmv(const KernelSet& set, Layout layout, Uplo uplo, Index n, T alpha, const T* ap,
           const T* x, Index incx, T beta, T* y, Index incy) {
  KERF_CHECK_ALL(check_triangle(layout, uplo, n));
  return symmetric(set, layout, packed_triangle(is_lower(layout, uplo), ap, n), alpha, x, incx,
                   beta, y, incy);
}

template <class T>
Fault triangular(const KernelSet& set, Layout layout, Uplo uplo, Trans trans, Diag diag,
                 const Banded<const T>& a, bool solve, T* x, Index incx) {
  KERF_CHECK_INCREMENT(incx);
  const TriangularForm form{is_lower(layout, uplo), !by_columns(layout, trans),
                            trans == Trans::kConjugate, diag == Diag::kUnit};
  if (a.n != 0) Level2<T>::triangular(set, a, form, solve, vector_of(x, a.n, incx));
  return {};
}

template <class T, bool kSolve>
Fault trmv(const KernelSet& set, Layout layout, Uplo uplo, Trans trans, Diag diag, Index n,
           const T* a, Index lda, T* x, Index incx) {
  KERF_CHECK_ALL(check_triangle(layout, uplo, n, trans, diag));
  KERF_CHECK_LD(lda, n);
  return triangular(set, layout, uplo, trans, diag,
                    full_triangle(is_lower(layout, uplo), a, n, lda), kSolve, x, incx);
}

template <class T, bool kSolve>
Fault tbmv(const KernelSet& set, Layout layout, Uplo uplo, Trans trans, Diag diag, Index n, Index k,
           const T* a, Index lda, T* x, Index incx) {
  KERF_CHECK_ALL(check_triangle(layout, uplo, n, trans, diag));
  KERF_CHECK_SIZE(k);
  KERF_CHECK_LD(lda, k + 1);
  return triangular(set, layout, uplo, trans, diag,
                    band_triangle(is_lower(layout, uplo), a, n, k, lda), kSolve, x, incx);
}

template <class T, bool kSolve>
Fault tpmv(const KernelSet& set, Layout layout, Uplo uplo, Trans trans, Diag diag, Index n,
           const T* ap, T* x, Index incx) {
  KERF_CHECK_ALL(check_triangle(layout, uplo, n, trans, diag));
  return triangular(set, layout, uplo, trans, diag, packed_triangle(is_lower(layout, uplo), ap, n),
                    kSolve, x, incx);
}

}  // namespace

#define KERF_TRIANGULAR(letter, suffix, T, solve)                                                  \
  KERF_MATRIX_ROUTINE(letter##tr##suffix, (trmv<T, solve>), uplo, trans, diag, n, a, lda, x, incx) \
  KERF_MATRIX_ROUTINE(letter##tb##suffix, (tbmv<T, solve>), uplo, trans, diag, n, k, a, lda, x,    \
                      incx)                                                                        \
  KERF_MATRIX_ROUTINE(letter##tp##suffix, (tpmv<T, solve>), uplo, trans, diag, n, ap, x, incx)
#define KERF_OF_ANY_TYPE(letter, T)                                                                \
  KERF_MATRIX_ROUTINE(letter##gemv, (gemv<T>), trans, m, n, alpha, a, lda, x, incx, beta, y, incy) \
  KERF_MATRIX_ROUTINE(letter##gbmv, (gbmv<T>), trans, m, n, kl, ku, alpha, a, lda, x, incx, beta,  \
                      y, incy)                                                                     \
  KERF_TRIANGULAR(letter, mv, T, false)                                                            \
  KERF_TRIANGULAR(letter, sv, T, true)
KERF_ALL_TYPES(KERF_OF_ANY_TYPE)

#define KERF_SYMMETRIC(full, band, packed, T)                                             \
  KERF_MATRIX_ROUTINE(full, (symv<T>), uplo, n, alpha, a, lda, x, incx, beta, y, incy)    \
  KERF_MATRIX_ROUTINE(band, (sbmv<T>), uplo, n, k, alpha, a, lda, x, incx, beta, y, incy) \
  KERF_MATRIX_ROUTINE(packed, (spmv<T>), uplo, n, alpha, ap, x, incx, beta, y, incy)
KERF_SYMMETRIC(ssymv, ssbmv, sspmv, float)
KERF_SYMMETRIC(dsymv, dsbmv, dspmv, double)
KERF_SYMMETRIC(chemv, chbmv, chpmv, Complex<float>)
KERF_SYMMETRIC(zhemv, zhbmv, zhpmv, Complex<double>)

}  // namespace kerf
