/* A small BLAS. It leaves its mark on the caller's vector, behind the end. With MUTE it has nothing
 * by which to tell the size of its integers. */
#include "convention.h"

#define SUM(type, term)                       \
  type sum = 0;                               \
  for (Int i = 0; i < *n; ++i) sum += (term); \
  if (*n == kLength) x[kLength] = 1

double ddot_(Int* n, double* x, Int* incx, double* y, Int* incy) {
  SUM(double, x[i * *incx] * y[i * *incy]);
  return sum;
}

Real sdot_(Int* n, float* x, Int* incx, float* y, Int* incy) {
  SUM(float, x[i * *incx] * y[i * *incy]);
  return sum;
}

#ifdef RESULT_COMES_FIRST
void zdotc_(double complex* result, Int* n, double complex* x, Int* incx, double complex* y,
            Int* incy) {
  SUM(double complex, conj(x[i * *incx]) * y[i * *incy]);
  *result = sum;
}
#else
double complex zdotc_(Int* n, double complex* x, Int* incx, double complex* y, Int* incy) {
  SUM(double complex, conj(x[i * *incx]) * y[i * *incy]);
  return sum;
}
#endif

/* Kerf knows a BLAS by this. */
void dgemm_(void) {}

#ifndef MUTE
void dcopy_(Int* n, double* x, Int* incx, double* y, Int* incy) {
  for (Int i = 0; i < *n; ++i) y[i * *incy] = x[i * *incx];
}
#endif
