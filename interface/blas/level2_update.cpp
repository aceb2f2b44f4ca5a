// Updates of rank 1 and 2.
#include "driver/level2/level2.h"
#include "interface/export.h"
#include "interface/storage.h"

namespace kerf::routines {
namespace {

template <class T, bool kConjugate = false>
Outcome<> ger(const Context& context, LayoutFlag layout, M m, N n, Alpha<T> alpha, const T* x,
              IncX incx, const T* y, IncY incy, T* a, Lda lda) {
  const Matrix<T> matrix = matrix_of(layout, a, m, n, lda);
  KERF_CHECK(layout, m, n, incx, incy, holds(lda, matrix));
  kerf::ger<T>(context, alpha, vector_of(x, m, incx), vector_of(y, n, incy), kConjugate, matrix);
  return flops<T>(2, m, n);
}

template <class T>
Outcome<> syr(const Context& context, LayoutFlag layout, UploFlag uplo, N n, Alpha<Real<T>> alpha,
              const T* x, IncX incx, T* a, Lda lda) {
  KERF_CHECK(layout, uplo, n, incx, at_least(lda, n));
  kerf::syr(context, alpha, vector_of(x, n, incx), full_triangle(layout, uplo, a, n, lda));
  return flops<T>(n, n);
}

template <class T>
Outcome<> spr(const Context& context, LayoutFlag layout, UploFlag uplo, N n, Alpha<Real<T>> alpha,
              const T* x, IncX incx, T* ap) {
  KERF_CHECK(layout, uplo, n, incx);
  kerf::syr(context, alpha, vector_of(x, n, incx), packed_triangle(layout, uplo, ap, n));
  return flops<T>(n, n);
}

template <class T>
Outcome<> syr2(const Context& context, LayoutFlag layout, UploFlag uplo, N n, Alpha<T> alpha,
               const T* x, IncX incx, const T* y, IncY incy, T* a, Lda lda) {
  KERF_CHECK(layout, uplo, n, incx, incy, at_least(lda, n));
  kerf::syr2<T>(context, alpha, vector_of(x, n, incx), vector_of(y, n, incy),
                full_triangle(layout, uplo, a, n, lda));
  return flops<T>(2, n, n);
}

template <class T>
Outcome<> spr2(const Context& context, LayoutFlag layout, UploFlag uplo, N n, Alpha<T> alpha,
               const T* x, IncX incx, const T* y, IncY incy, T* ap) {
  KERF_CHECK(layout, uplo, n, incx, incy);
  kerf::syr2<T>(context, alpha, vector_of(x, n, incx), vector_of(y, n, incy),
                packed_triangle(layout, uplo, ap, n));
  return flops<T>(2, n, n);
}

}  // namespace

KERF_MATRIX_ROUTINE(sger, ger<float>)
KERF_MATRIX_ROUTINE(dger, ger<double>)
KERF_MATRIX_ROUTINE(cgeru, ger<Complex<float>>)
KERF_MATRIX_ROUTINE(zgeru, ger<Complex<double>>)
KERF_MATRIX_ROUTINE(cgerc, ger<Complex<float>, true>)
KERF_MATRIX_ROUTINE(zgerc, ger<Complex<double>, true>)

#define KERF_SYMMETRIC(full, packed, T) \
  KERF_MATRIX_ROUTINE(full, syr<T>)     \
  KERF_MATRIX_ROUTINE(packed, spr<T>)   \
  KERF_MATRIX_ROUTINE(full##2, syr2<T>) \
  KERF_MATRIX_ROUTINE(packed##2, spr2<T>)
KERF_SYMMETRIC(ssyr, sspr, float)
KERF_SYMMETRIC(dsyr, dspr, double)
KERF_SYMMETRIC(cher, chpr, Complex<float>)
KERF_SYMMETRIC(zher, zhpr, Complex<double>)

}  // namespace kerf::routines
