/* Calls ddot, sdot and zdotc, and prints a letter for each: K if Kerf gave the right result, P if
 * provider.c did, and ! for a wrong one. EARLY does so from a constructor. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "convention.h"

#if defined(BY_ADDRESS)
static __typeof__(ddot_)* volatile dot = ddot_;
#elif defined(BY_NAME)
#define dot ((__typeof__(ddot_)*)dlsym(RTLD_DEFAULT, "ddot_"))
#else
/* When optimized, it returns straight to whoever called it, who may be in another module. */
__attribute__((noinline)) static double dot(Int* n, double* x, Int* incx, double* y, Int* incy) {
  return ddot_(n, x, incx, y, incy);
}
#endif

static char letter(int is_right, int is_marked) { return !is_right ? '!' : is_marked ? 'P' : 'K'; }

void who_serves(char* letters) {
  /* Read with the wrong size, these are far too large, or else `nothing` is 2. */
  Int numbers[] = {kLength, 1, 1}, *n = numbers, *one = numbers + 1;
  Int nothing = sizeof(Int) == 8 ? (Int)(2 - (1L << 32)) : -1;
  double x[] = {1, 2, 3, 0};
  float floats[] = {1, 2, 3, 0};
  double complex z[] = {1, 2 * I, 3, 0}, sum = 0;
  const int is_right = dot(n, x, one, x, one) == 14 && dot(&nothing, x, one, x, one) == 0;
  letters[0] = letter(is_right, x[kLength] != 0);
  const double single = sdot_(n, floats, one, floats, one);
  letters[1] = letter(single == 14, floats[kLength] != 0);
#ifdef RESULT_COMES_FIRST
  zdotc_(&sum, n, z, one, z, one);
#else
  sum = zdotc_(n, z, one, z, one);
#endif
  letters[2] = letter(sum == 14, z[kLength] != 0);
}

/* Twice, as the first call takes another way. */
#ifdef EARLY
__attribute__((constructor)) static void early(void) {
#else
void run(void) {
#endif
  char first[4] = "", second[4] = "";
  who_serves(first);
  who_serves(second);
  printf(strcmp(first, second) == 0 ? "%s\n" : "%s/%s\n", first, second);
}
