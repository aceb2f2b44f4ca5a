/* sgemm and dgemm on an NVIDIA GPU, from libkerf_cuda. */
#ifndef KERF_CUDA_H
#define KERF_CUDA_H

#include <stdint.h>

/* Another BLAS's cblas.h serves too, if it comes before this. They differ in this one name. */
#if defined __MKL_CBLAS_H__
#define KERF_CUDA_LAYOUT CBLAS_LAYOUT
#elif defined CBLAS_H
#define KERF_CUDA_LAYOUT enum CBLAS_ORDER
#else
#include "cblas.h"
#define KERF_CUDA_LAYOUT CBLAS_LAYOUT
#endif

#ifdef __cplusplus
extern "C" {
#endif

struct CUstream_st; /* What a cudaStream_t points to. */

typedef enum kerf_cuda_code {
  KERF_CUDA_SUCCESS,
  KERF_CUDA_BAD_ARGUMENT, /* `detail` is its position, from 1. Nothing was queued. */
  KERF_CUDA_NO_GPU,       /* No driver, no GPU, or one too old. `detail` is the cudaError_t. */
  KERF_CUDA_ERROR         /* `detail` is the cudaError_t. C may be partly written. */
} kerf_cuda_code;

typedef struct kerf_cuda_status {
  kerf_cuda_code code;
  int detail;
  const char* message; /* Never null, and never to be freed. */
} kerf_cuda_status;

/* C = alpha * op(A) * op(B) + beta * C, as in CBLAS, with A, B and C on the current device. The
 * work is queued on `stream`, and the call does not wait for it. */
kerf_cuda_status kerf_cuda_sgemm(KERF_CUDA_LAYOUT layout, enum CBLAS_TRANSPOSE transa,
                                 enum CBLAS_TRANSPOSE transb, int m, int n, int k, float alpha,
                                 const float* a, int lda, const float* b, int ldb, float beta,
                                 float* c, int ldc, struct CUstream_st* stream);
kerf_cuda_status kerf_cuda_dgemm(KERF_CUDA_LAYOUT layout, enum CBLAS_TRANSPOSE transa,
                                 enum CBLAS_TRANSPOSE transb, int m, int n, int k, double alpha,
                                 const double* a, int lda, const double* b, int ldb, double beta,
                                 double* c, int ldc, struct CUstream_st* stream);

/* The same for batch_size products, whose operands are a stride of elements apart. A stride of 0
 * shares A or B. The results must not overlap. */
kerf_cuda_status kerf_cuda_sgemm_batch_strided(KERF_CUDA_LAYOUT layout, enum CBLAS_TRANSPOSE transa,
                                               enum CBLAS_TRANSPOSE transb, int m, int n, int k,
                                               float alpha, const float* a, int lda,
                                               int64_t stridea, const float* b, int ldb,
                                               int64_t strideb, float beta, float* c, int ldc,
                                               int64_t stridec, int batch_size,
                                               struct CUstream_st* stream);
kerf_cuda_status kerf_cuda_dgemm_batch_strided(KERF_CUDA_LAYOUT layout, enum CBLAS_TRANSPOSE transa,
                                               enum CBLAS_TRANSPOSE transb, int m, int n, int k,
                                               double alpha, const double* a, int lda,
                                               int64_t stridea, const double* b, int ldb,
                                               int64_t strideb, double beta, double* c, int ldc,
                                               int64_t stridec, int batch_size,
                                               struct CUstream_st* stream);

#ifdef __cplusplus
}
#endif

#undef KERF_CUDA_LAYOUT

#endif /* KERF_CUDA_H */
