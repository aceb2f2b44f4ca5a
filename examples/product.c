/* Multiplies two row-major matrices through CBLAS. */
#include <cblas.h>
#include <kerf.h>
#include <stdio.h>

int main(void) {
  enum { M = 2, N = 2, K = 3 };
  const double a[M * K] = {1, 2, 3, 4, 5, 6};
  const double b[K * N] = {7, 8, 9, 10, 11, 12};
  double c[M * N];

  /* C = 1 * A * B + 0 * C. With a beta of 0, C need not be initialized. */
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, M, N, K, 1, a, K, b, N, 0, c, N);

  printf("Kerf %s, with its %s kernels\n", kerf_version(), kerf_arch());
  printf("A B = [%g %g; %g %g]\n", c[0], c[1], c[2], c[3]);
  return c[0] == 58 && c[1] == 64 && c[2] == 139 && c[3] == 154 ? 0 : 1;
}
