/* The routines that provider.c defines and caller.c calls, in the convention that WIDE, INTEL and
 * F2C choose. */
#ifndef CONVENTION_H
#define CONVENTION_H

#include <complex.h>

#ifdef WIDE
typedef long Int;
#else
typedef int Int;
#endif
#ifdef F2C
typedef double Real;
#else
typedef float Real;
#endif

double ddot_(Int* n, double* x, Int* incx, double* y, Int* incy);
Real sdot_(Int* n, float* x, Int* incx, float* y, Int* incy);
#if defined(INTEL) || defined(F2C)
#define RESULT_COMES_FIRST
void zdotc_(double complex* sum, Int* n, double complex* x, Int* incx, double complex* y,
            Int* incy);
#else
double complex zdotc_(Int* n, double complex* x, Int* incx, double complex* y, Int* incy);
#endif

/* The caller's vectors have this length, and those in Kerf's questions do not. */
enum { kLength = 3 };

#endif
