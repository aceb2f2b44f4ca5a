/* A library whose constructor, under the dynamic loader's lock, waits for a thread that calls Kerf.
 */
#include <cblas.h>
#include <pthread.h>
#include <stdlib.h>

enum { kSize = 200 };
static double a[kSize * kSize] = {3}, c[kSize * kSize];

static void* multiply(void* unused) {
  cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, kSize, kSize, kSize, 1, a, kSize, a, kSize,
              0, c, kSize);
  return unused;
}

__attribute__((constructor)) static void wait_for_a_product(void) {
  pthread_t thread;
  if (pthread_create(&thread, NULL, multiply, NULL) != 0 || pthread_join(thread, NULL) != 0 ||
      c[0] != 9)
    abort();
}
