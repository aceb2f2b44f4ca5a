/* kerf_cuda.h, after the types of another library's cblas.h. It only has to compile. */
#if defined LIKE_MKL
#define __MKL_CBLAS_H__
typedef enum CBLAS_LAYOUT { CblasRowMajor = 101 } CBLAS_LAYOUT;
typedef CBLAS_LAYOUT CBLAS_ORDER;
#elif defined LIKE_NETLIB
#define CBLAS_H
typedef enum CBLAS_LAYOUT { CblasRowMajor = 101 } CBLAS_LAYOUT;
#define CBLAS_ORDER CBLAS_LAYOUT
#else /* BLIS, which has no typedefs, and OpenBLAS. */
#define CBLAS_H
enum CBLAS_ORDER { CblasRowMajor = 101 };
#endif
enum CBLAS_TRANSPOSE { CblasNoTrans = 111 };

#include "kerf_cuda.h"

kerf_cuda_status square(const float* x, float* y) {
  return kerf_cuda_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, 1, 1, 1, 1, x, 1, x, 1, 0, y, 1,
                         0);
}
