/* kerf_lapack.h and one of netlib's, named by FIRST and SECOND. It is C and C++. Each way to call
 * must compile and be right: Kerf's, which has no hidden lengths, lapack.h's, and LAPACKE's. */
#include FIRST
#include SECOND

typedef void Factor(const char*, const int*, void*, const int*, int*);

int main(void) {
  const int one = 1;
  const int64_t wide_one = 1;
  int info;
  int64_t wide_info;
  Factor* const by_address = zpotrf_;
  double a[2] = {4294967296.0, 0}, unused[1], work[3], real, imaginary;
  const int three = 3;

  /* Each takes a square root. */
  dpotrf_("L", &one, a, &one, &info);
  by_address("L", &one, a, &one, &info);
  dpotrf_64_("L", &wide_one, a, &wide_one, &wide_info);
  LAPACK_dpotrf("L", &one, a, &one, &info);
  if (a[0] != 4) return 1;

  /* Kerf lacks it, so it keeps lapack.h's declaration. */
  LAPACK_dgeev("N", "N", &one, a, &one, &real, &imaginary, unused, &one, unused, &one, work, &three,
               &info);
  if (real != 4) return 2;

#ifdef LAPACK_COL_MAJOR
  if (LAPACKE_dpotrf(LAPACK_COL_MAJOR, 'L', 1, a, 1) != 0 || a[0] != 2) return 3;
#endif
  return 0;
}
