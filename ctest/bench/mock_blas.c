/* A BLAS of one routine, for column-major and untransposed operands, built once for each FLAW. */
#define _GNU_SOURCE
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "flaws.h"

__attribute__((constructor)) static void tell_conditions(void) {
  cpu_set_t cpus;
  sched_getaffinity(0, sizeof cpus, &cpus);
  if (getenv("MOCK_TELLS") == NULL) return;
  fprintf(stderr, "cpus=%d\n", CPU_COUNT(&cpus));
  for (char** variable = environ; *variable != NULL; ++variable) fprintf(stderr, "%s\n", *variable);
}

void cblas_dgemm(int layout, int transa, int transb, int m, int n, int k, double alpha,
                 const double* a, int lda, const double* b, int ldb, double beta, double* c,
                 int ldc) {
  if (layout != 102 || transa != 111 || transb != 111) abort();
  for (int j = 0; j < n; ++j)
    for (int i = 0; i < m; ++i) {
      double sum = 0;
      for (int p = 0; p < k; ++p) sum += a[i + p * lda] * b[p + j * ldb];
      c[i + j * ldc] = alpha * sum + beta * c[i + j * ldc];
    }
  if (FLAW == SLOW) usleep(300);
  if (FLAW == ERRATIC) {
    /* Any three trials in a row, of two calls each with the warm-up, differ widely. */
    static int calls;
    usleep(1000 << (calls++ % 3 * 2));
    fputs("erratic call\n", stderr);
  }
  /* The other flaws show at one size, so that the sizes after it prove that the run goes on. */
  if (m != 96) return;
  if (FLAW == WRONG) c[41 + 17 * ldc] += 1e-6;
  if (FLAW == CRASH) raise(SIGSEGV);
  if (FLAW == HANG) {
    fputs("hanging\n", stderr);
    for (;;) pause();
  }
}
