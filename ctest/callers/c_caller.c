/* A plain C program on Kerf. It prints the kernel set, which must be its argument if it has one.
 * With THREADS_EXPECTED set, the process must end up with exactly so many threads. */
#include <cblas.h>
#include <kerf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "status.h"

enum { kSize = 200 };
static double a[kSize * kSize], b[kSize * kSize], c[kSize * kSize];

static int fail(const char* why) {
  fprintf(stderr, "FAILED: %s\n", why);
  return 1;
}

int main(int argc, char** argv) {
  const char* threads = getenv("THREADS_EXPECTED");
  int i;
  for (i = 0; i < kSize * kSize; ++i) a[i] = i / kSize, b[i] = i % kSize;
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, kSize, kSize, kSize, 1, a, kSize, b, kSize,
              0, c, kSize);
  for (i = 0; i < kSize * kSize; ++i)
    if (c[i] != kSize * a[i] * b[i]) return fail("a wrong product");
  if (getenv("MAKE_A_MISTAKE") != NULL)
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, 2, 2, 3, 1, a, 2, b, 2, 0, c, 2);
  if (threads != NULL && own_status("Threads: %ld") != atoi(threads))
    return fail("another thread count");
  if (argc > 1 && strcmp(kerf_arch(), argv[1]) != 0) return fail("another kernel set");
  if (strcmp(kerf_version(), VERSION) != 0) return fail("another version");
  puts(kerf_arch());
  return 0;
}
