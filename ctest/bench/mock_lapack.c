/* A LAPACK of one routine. It aborts unless calls of one size all bring the same matrix. */
#include <stdlib.h>

#include "flaws.h"

static void require_the_same_input(int m, int n, const double* a, int lda) {
  static int earlier_m;
  static double earlier_sum;
  double sum = 0;
  for (int j = 0; j < n; ++j)
    for (int i = 0; i < m; ++i) sum += a[i + j * lda];
  if (m == earlier_m && sum != earlier_sum) abort();
  earlier_m = m, earlier_sum = sum;
}

void dgetrf_(const int* m, const int* n, double* a, const int* lda, int* ipiv, int* info) {
  const int ld = *lda;
  if (*m > 1) require_the_same_input(*m, *n, a, ld);
  for (int k = 0; k < *m && k < *n; ++k) {
    const double* column = a + k * ld;
    int best = k;
    for (int i = k; i < *m; ++i)
      if (column[i] * column[i] > column[best] * column[best]) best = i;
    ipiv[k] = best + 1;
    for (int j = 0; j < *n; ++j) {
      const double displaced = a[k + j * ld];
      a[k + j * ld] = a[best + j * ld];
      a[best + j * ld] = displaced;
    }
    for (int i = k + 1; i < *m; ++i) {
      a[i + k * ld] /= column[k];
      for (int j = k + 1; j < *n; ++j) a[i + j * ld] -= column[i] * a[k + j * ld];
    }
  }
  *info = 0;
  if (FLAW == WRONG && *m == 96) a[41 + 17 * ld] += 1e-9;
}
