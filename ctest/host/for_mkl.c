/* A program that was built for MKL's Intel interface, or with WIDE for its 64-bit one. */
#include <complex.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef WIDE
typedef long Int;
#else
typedef int Int;
#endif

void cdotu_(), cdotc_(), zdotu_(), zdotc_(), scopy_(), cblas_scopy();
void cblas_dgemm_batch(int, int*, int*, Int*, Int*, Int*, double*, double**, Int*, double**, Int*,
                       double*, double**, Int*, Int, Int*);
void cblas_dgemv(int, int, Int, Int, double, double*, Int, double*, Int, double, double*, Int);
void cblas_xerbla(const char* routine, int position);
int MKL_Set_Interface_Layer(int) __attribute__((weak));

#ifdef OWN_HANDLER
void cblas_xerbla(const char* routine, int position) { printf("own:%s:%d ", routine, position); }
#endif

int main(void) {
  const char* layer = getenv("SET_LAYER");
  if (layer != NULL) MKL_Set_Interface_Layer(*layer - '0');
  Int one = 1, ones[] = {1, 1};
  float complex x = 1 + 2 * I, sums[2];
  double complex z = x, wide_sums[2];
  cdotu_(sums, &one, &x, &one, &x, &one), cdotc_(sums + 1, &one, &x, &one, &x, &one);
  zdotu_(wide_sums, &one, &z, &one, &z, &one), zdotc_(wide_sums + 1, &one, &z, &one, &z, &one);
  printf("%g %g %g %g ", creal(sums[0]), creal(sums[1]), creal(wide_sums[0]), creal(wide_sums[1]));

  int no[] = {111, 111};
  double v[] = {2, 3}, units[] = {1, 1}, c[] = {0, 0}, *inputs[] = {v, v + 1},
         *outputs[] = {c, c + 1};
  cblas_dgemm_batch(102, no, no, ones, ones, ones, units, inputs, ones, inputs, ones, units,
                    outputs, ones, 2, ones);
  printf("%g %g ", c[0], c[1]);

  /* Negative, and with 64 bits 1 in its low half. */
  Int negative = sizeof(Int) == 8 ? (Int)(1 - (1L << 32)) : -1;
  float from = 3, to = 0;
  scopy_(&negative, &from, &one, &to, &one), cblas_scopy(negative, &from, one, &to, one);
  printf("%g ", to);
  fflush(stdout);
  cblas_dgemv(102, 111, 1, 1, 1, v, 1, v, 1, 1, c, 0);
  cblas_xerbla("from_mkl", 3);
  return 0;
}
