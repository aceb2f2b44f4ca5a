/* Calls only the interface that CALL picks, so that --as-needed drops all that it can. It ends with
 * 0 if the answer is right. */
#include <cblas.h>
#include <kerf_lapack.h>
#include <lapacke.h>

#define DGESV 1
#define LAPACKE 2
#define DGEEV 3
#define CBLAS 4

static int is_near(double x, double y) { return x - y < 1e-14 && y - x < 1e-14; }

int main(void) {
  double a[] = {1, 2, 2, 1}, x[] = {5, 4};
#if CALL == DGESV
  int one = 1, two = 2, pivots[2], info;
  dgesv_(&two, &one, a, &two, pivots, x, &two, &info);
  return info != 0 || !is_near(x[0], 1) || !is_near(x[1], 2);
#elif CALL == LAPACKE
  int pivots[2], info = LAPACKE_dgesv(LAPACK_ROW_MAJOR, 2, 1, a, 2, pivots, x, 1);
  return info != 0 || !is_near(x[0], 1) || !is_near(x[1], 2);
#elif CALL == DGEEV
  int two = 2, room = 99, info;
  double imaginary[2], vectors[4], work[99];
  LAPACK_dgeev("N", "V", &two, a, &two, x, imaginary, NULL, &two, vectors, &two, work, &room,
               &info);
  return info != 0 || !is_near(x[0] + x[1], 2) || !is_near(x[0] * x[1], -3);
#else
  return !is_near(cblas_ddot(2, a, 1, x, 1), 13);
#endif
}
