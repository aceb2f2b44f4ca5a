/* A new user's first program. It prints the kernel set if the product is right. */
#include <cblas.h>
#include <kerf.h>
#include <stdio.h>

enum { kSize = 300 }; /* Large enough for threads. */
static double a[kSize * kSize], c[kSize * kSize];

int main(void) {
  int i;
  for (i = 0; i < kSize * kSize; ++i) a[i] = 2;
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, kSize, kSize, kSize, 1, a, kSize, a, kSize,
              0, c, kSize);
  for (i = 0; i < kSize * kSize; ++i)
    if (c[i] != 4 * kSize) return 1;
  puts(kerf_arch());
  return 0;
}
