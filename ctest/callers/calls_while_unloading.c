/* A plugin with libkerf.a inside, whose destructor wants more threads than any call before it. */
#include <cblas.h>
#include <kerf.h>
#include <stdlib.h>

enum { kSize = 300 };
static float a[kSize * kSize], c[kSize * kSize];

__attribute__((destructor)) static void multiply_at_the_last(void) {
  a[0] = 2;
  kerf_set_num_threads_local(6);
  cblas_sgemm(CblasColMajor, CblasTrans, CblasTrans, kSize, kSize, kSize, 1, a, kSize, a, kSize, 0,
              c, kSize);
  if (c[0] != 4) abort();
}
