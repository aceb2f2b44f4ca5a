/* As much of MKL as for_mkl.c needs, for vectors of one element. WIDE starts it with 64-bit
 * integers, and GNU returns complex numbers as gfortran does. */
#include <complex.h>
#include <stdlib.h>
#include <string.h>

#ifdef WIDE
static int layer = 1;
#else
static int layer = -1;
#endif

int MKL_Set_Interface_Layer(int chosen) { return layer = chosen; }
int MKL_Get_Max_Threads(void) { return 1; }

static int is_positive(const void* n) {
  const char* named = getenv("MKL_INTERFACE_LAYER");
  if (layer < 0) layer = named != NULL && strcmp(named, "ILP64") == 0;
  return layer == 1 ? *(const long*)n > 0 : *(const int*)n > 0;
}

int idamax_(const void* n) { return is_positive(n); }

#ifdef GNU
#define DOT(name, type, first) \
  type complex name(void* n, type complex* x) { return is_positive(n) ? first(*x) * *x : 0; }
#else
#define DOT(name, type, first)                             \
  void name(type complex* sum, void* n, type complex* x) { \
    *sum = is_positive(n) ? first(*x) * *x : 0;            \
  }
#endif
DOT(cdotu_, float, )
DOT(cdotc_, float, conjf)
DOT(zdotu_, double, )
DOT(zdotc_, double, conj)

/* Kerf must serve these. */
void scopy_(void) { abort(); }
void cblas_scopy(void) { abort(); }
void cblas_dgemm(void) { abort(); }
void cblas_dgemv(void) { abort(); }
void cblas_dgemm_batch(void) { abort(); }
void cblas_xerbla(void) { abort(); }
