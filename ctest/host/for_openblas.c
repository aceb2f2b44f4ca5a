/* A source that was written for OpenBLAS and netlib 3.12, and knows nothing of Kerf. */
#include <cblas.h>
#include <cblas_64.h>
#include <complex.h>
#include <stdio.h>

void openblas_set_num_threads_(int*), openblas_set_num_threads64_(int),
    openblas_set_num_threads_64_(int*);
int openblas_get_num_threads_(void), openblas_get_num_threads64_(void),
    openblas_get_num_procs_64_(void);
void zgemv_(char*, blasint*, blasint*, void*, void*, blasint*, void*, blasint*, void*, void*,
            blasint*);
void dgeadd_(blasint*, blasint*, double*, double*, blasint*, double*, double*, blasint*);
void dgemm_batch_(char*, char*, blasint*, blasint*, blasint*, double*, double**, blasint*, double**,
                  blasint*, double*, double**, blasint*, blasint*, blasint*);
blasint idamin_(blasint*, double*, blasint*);

void cblas_xerbla_64(int64_t position, const char* routine, const char* format, ...) {
  printf("%s:%d%.0s", routine, (int)position, format);
}

int main(void) {
  OPENBLAS_CONST enum CBLAS_ORDER order = CblasColMajor;
  blasint one = 1, two = 2, ones[] = {1, 1};
  CBLAS_INT three = 3;
  double complex a = 1 + 2 * I, x = 3, y = 0, unit = 1, none = 0;
  double v[] = {5, -2, 3}, factors[] = {1, 10}, zeros[] = {0, 0}, c[2];
  double *inputs[] = {v, v + 1}, *outputs[] = {c, c + 1};

  openblas_set_num_threads_(&three), printf("%d ", openblas_get_num_threads());
  openblas_set_num_threads64_(4), printf("%d ", openblas_get_num_threads_());
  openblas_set_num_threads_64_(&two), printf("%d ", openblas_get_num_threads64_());
  goto_set_num_threads(5), printf("%d ", openblas_set_num_threads_local(1));
  printf("%d %.4s ", openblas_get_num_threads(), openblas_get_config());
  printf("%d ", openblas_get_num_procs() == openblas_get_num_procs_64_() &&
                    *openblas_get_corename() && openblas_get_parallel() == OPENBLAS_THREAD);

  zgemv_("r", &one, &one, &unit, &a, &one, &x, &one, &none, &y, &one), printf("%g ", cimag(y));
  dgemm_batch_("Nt", "cN", ones, ones, ones, factors, inputs, ones, inputs, ones, zeros, outputs,
               ones, &two, ones);
  dgeadd_(&two, &one, factors + 1, v, &two, factors, c, &two);
  printf("%g %g %" CBLAS_IFMT " ", c[0], c[1], idamin_(&three, v, &one));
  cblas_dgemv_64(order, CblasNoTrans, -1, 1, 1, v, 1, v, 1, 1, c, 1);
  return 0;
}
