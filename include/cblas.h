/* The C interface to the BLAS, as Kerf provides it. */
#ifndef KERF_CBLAS_H
#define KERF_CBLAS_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum CBLAS_LAYOUT { CblasRowMajor = 101, CblasColMajor = 102 } CBLAS_LAYOUT;
#define CBLAS_ORDER CBLAS_LAYOUT
typedef enum CBLAS_TRANSPOSE {
  CblasNoTrans = 111,
  CblasTrans = 112,
  CblasConjTrans = 113
} CBLAS_TRANSPOSE;
typedef enum CBLAS_STORAGE { CblasPacked = 151 } CBLAS_STORAGE;
typedef enum CBLAS_IDENTIFIER { CblasAMatrix = 161, CblasBMatrix = 162 } CBLAS_IDENTIFIER;

/* Called with the position of a bad argument, from 1. A program's own definition wins. */
void cblas_xerbla(int position, const char* routine, const char* format, ...);

/* C = alpha * op(A) * op(B) + beta * C, with op(A) of m × k and op(B) of k × n. */
void cblas_sgemm(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transa, CBLAS_TRANSPOSE transb, int m, int n,
                 int k, float alpha, const float* a, int lda, const float* b, int ldb, float beta,
                 float* c, int ldc);
void cblas_dgemm(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transa, CBLAS_TRANSPOSE transb, int m, int n,
                 int k, double alpha, const double* a, int lda, const double* b, int ldb,
                 double beta, double* c, int ldc);

/* Groups of products. a, b and c have an element for each product, the other arrays one for each
 * group. Every product has the bits of the single call. No two may write the same element. */
void cblas_sgemm_batch(CBLAS_LAYOUT layout, const CBLAS_TRANSPOSE* transa,
                       const CBLAS_TRANSPOSE* transb, const int* m, const int* n, const int* k,
                       const float* alpha, const float** a, const int* lda, const float** b,
                       const int* ldb, const float* beta, float** c, const int* ldc,
                       int group_count, const int* group_size);
void cblas_dgemm_batch(CBLAS_LAYOUT layout, const CBLAS_TRANSPOSE* transa,
                       const CBLAS_TRANSPOSE* transb, const int* m, const int* n, const int* k,
                       const double* alpha, const double** a, const int* lda, const double** b,
                       const int* ldb, const double* beta, double** c, const int* ldc,
                       int group_count, const int* group_size);

/* Products of one shape, whose operands lie so many elements apart. A stride of 0 shares A or B. */
void cblas_sgemm_batch_strided(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transa, CBLAS_TRANSPOSE transb,
                               int m, int n, int k, float alpha, const float* a, int lda,
                               int stridea, const float* b, int ldb, int strideb, float beta,
                               float* c, int ldc, int stridec, int batch_size);
void cblas_dgemm_batch_strided(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transa, CBLAS_TRANSPOSE transb,
                               int m, int n, int k, double alpha, const double* a, int lda,
                               int stridea, const double* b, int ldb, int strideb, double beta,
                               double* c, int ldc, int stridec, int batch_size);

/* An operand packed once, with its alpha, for many products. get_size gives the bytes that `dest`
 * needs. compute takes CblasPacked as the transposition of a packed operand and only reads it, so
 * threads may share it, each with its own size for the dimension that the operand lacks.
 * The buffer is for this process: it is not a format to store or send. */
size_t cblas_sgemm_pack_get_size(CBLAS_IDENTIFIER identifier, int m, int n, int k);
size_t cblas_dgemm_pack_get_size(CBLAS_IDENTIFIER identifier, int m, int n, int k);
void cblas_sgemm_pack(CBLAS_LAYOUT layout, CBLAS_IDENTIFIER identifier, CBLAS_TRANSPOSE trans,
                      int m, int n, int k, float alpha, const float* src, int ld, float* dest);
void cblas_dgemm_pack(CBLAS_LAYOUT layout, CBLAS_IDENTIFIER identifier, CBLAS_TRANSPOSE trans,
                      int m, int n, int k, double alpha, const double* src, int ld, double* dest);
void cblas_sgemm_compute(CBLAS_LAYOUT layout, int transa, int transb, int m, int n, int k,
                         const float* a, int lda, const float* b, int ldb, float beta, float* c,
                         int ldc);
void cblas_dgemm_compute(CBLAS_LAYOUT layout, int transa, int transb, int m, int n, int k,
                         const double* a, int lda, const double* b, int ldb, double beta, double* c,
                         int ldc);

#ifdef __cplusplus
}
#endif

#endif /* KERF_CBLAS_H */
