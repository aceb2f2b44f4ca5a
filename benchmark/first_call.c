/* Prints the microseconds that it takes to load a BLAS and make one small call. */
#include <cblas.h>
#include <dlfcn.h>
#include <stdio.h>
#include <time.h>

static double microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return 1e6 * (double)now.tv_sec + 1e-3 * (double)now.tv_nsec;
}

int main(int argc, char** argv) {
  double a[64] = {0}, c[64];
  const double start = microseconds();
  void* library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
  __typeof__(&cblas_dgemm) gemm =
      library != NULL ? (__typeof__(gemm))dlsym(library, "cblas_dgemm") : NULL;
  if (gemm == NULL) {
    fprintf(stderr, "%s\n", argc == 2 ? dlerror() : "usage: first_call LIBRARY");
    return 2;
  }
  gemm(CblasColMajor, CblasNoTrans, CblasNoTrans, 8, 8, 8, 1, a, 8, a, 8, 0, c, 8);
  printf("%.0f\n", microseconds() - start);
  return 0;
}
