/* A new user's first program. It prints the kernel set if the product is right. */
#include <cblas.h>
#include <float.h>
#include <kerf.h>
#include <stdio.h>

enum { kSize = 300 }; /* Large enough for threads. */
static double a[kSize * kSize], c[kSize * kSize];

int main(void) {
  volatile double tiny = DBL_MIN; /* Kerf must leave subnormals alone. */
  int i;
  for (i = 0; i < kSize * kSize; ++i) a[i] = 2;
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, kSize, kSize, kSize, 1, a, kSize, a, kSize,
              0, c, kSize);
  for (i = 0; i < kSize * kSize; ++i)
    if (c[i] != 4 * kSize) return 1;
  if (tiny / 4 == 0) return 2;
  puts(kerf_arch());
  return 0;
}
