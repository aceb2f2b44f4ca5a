/* The C interface to the BLAS, as Kerf provides it. */
#ifndef KERF_CBLAS_H
#define KERF_CBLAS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CBLAS_INT int
#define CBLAS_IFMT "d"
#define CBLAS_INDEX size_t
#define CBLAS_ORDER CBLAS_LAYOUT

typedef enum CBLAS_LAYOUT { CblasRowMajor = 101, CblasColMajor = 102 } CBLAS_LAYOUT;
typedef enum CBLAS_TRANSPOSE {
  CblasNoTrans = 111,
  CblasTrans = 112,
  CblasConjTrans = 113,
  CblasConjNoTrans = 114 /* The conjugate, not transposed. */
} CBLAS_TRANSPOSE;
typedef enum CBLAS_UPLO { CblasUpper = 121, CblasLower = 122 } CBLAS_UPLO;
typedef enum CBLAS_DIAG { CblasNonUnit = 131, CblasUnit = 132 } CBLAS_DIAG;
typedef enum CBLAS_SIDE { CblasLeft = 141, CblasRight = 142 } CBLAS_SIDE;
typedef enum CBLAS_STORAGE { CblasPacked = 151 } CBLAS_STORAGE;
typedef enum CBLAS_IDENTIFIER { CblasAMatrix = 161, CblasBMatrix = 162 } CBLAS_IDENTIFIER;
typedef enum CBLAS_OFFSET {
  CblasRowOffset = 171,
  CblasColOffset = 172,
  CblasFixOffset = 173
} CBLAS_OFFSET;

/* Called with the position of a bad argument, from 1. A program's own definition wins. */
void cblas_xerbla(int position, const char* routine, const char* format, ...);
void cblas_xerbla_64(int64_t position, const char* routine, const char* format, ...);

/* For programs that were written for OpenBLAS. kerf.h has Kerf's own controls. */
typedef int blasint;
#define OPENBLAS_CONST const
#define OPENBLAS_SEQUENTIAL 0
#define OPENBLAS_THREAD 1
#define OPENBLAS_OPENMP 2
void openblas_set_num_threads(int count);
void goto_set_num_threads(int count);
int openblas_set_num_threads_local(int count);
int openblas_get_num_threads(void);
int openblas_get_num_procs(void);
int openblas_get_parallel(void);
char* openblas_get_config(void);
char* openblas_get_corename(void);

/* cblas_dgemm and the rest take int. */
#define KERF_INT int
#define KERF_NAME(name) name
#include "kerf/cblas_routines.h"
#undef KERF_INT
#undef KERF_NAME

/* cblas_dgemm_64 and the rest take int64_t. */
#define KERF_INT int64_t
#define KERF_NAME(name) name##_64
#include "kerf/cblas_routines.h"
#undef KERF_INT
#undef KERF_NAME

#ifdef __cplusplus
}
#endif

#endif /* KERF_CBLAS_H */
