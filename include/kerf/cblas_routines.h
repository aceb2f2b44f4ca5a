/* The routines of cblas.h, which includes this once for each size of integer. Complex scalars and
 * arrays go by address, as pairs of real numbers. A prime is the transpose, which the Hermitian
 * routines and gerc conjugate. */
/* clang-format off */

/* ---- Level 1 ---- */

/* Dot products. The c forms conjugate x; dsdot and sdsdot sum in double. */
float KERF_NAME(cblas_sdot)(KERF_INT n, const float* x, KERF_INT incx, const float* y,
    KERF_INT incy);
double KERF_NAME(cblas_ddot)(KERF_INT n, const double* x, KERF_INT incx, const double* y,
    KERF_INT incy);
void KERF_NAME(cblas_cdotu_sub)(KERF_INT n, const void* x, KERF_INT incx, const void* y,
    KERF_INT incy, void* result);
void KERF_NAME(cblas_zdotu_sub)(KERF_INT n, const void* x, KERF_INT incx, const void* y,
    KERF_INT incy, void* result);
void KERF_NAME(cblas_cdotc_sub)(KERF_INT n, const void* x, KERF_INT incx, const void* y,
    KERF_INT incy, void* result);
void KERF_NAME(cblas_zdotc_sub)(KERF_INT n, const void* x, KERF_INT incx, const void* y,
    KERF_INT incy, void* result);
double KERF_NAME(cblas_dsdot)(KERF_INT n, const float* x, KERF_INT incx, const float* y,
    KERF_INT incy);
float KERF_NAME(cblas_sdsdot)(KERF_INT n, float alpha, const float* x, KERF_INT incx,
    const float* y, KERF_INT incy);

/* The Euclidean norm, and the sum of |re| + |im|. */
float KERF_NAME(cblas_snrm2)(KERF_INT n, const float* x, KERF_INT incx);
double KERF_NAME(cblas_dnrm2)(KERF_INT n, const double* x, KERF_INT incx);
float KERF_NAME(cblas_scnrm2)(KERF_INT n, const void* x, KERF_INT incx);
double KERF_NAME(cblas_dznrm2)(KERF_INT n, const void* x, KERF_INT incx);
float KERF_NAME(cblas_sasum)(KERF_INT n, const float* x, KERF_INT incx);
double KERF_NAME(cblas_dasum)(KERF_INT n, const double* x, KERF_INT incx);
float KERF_NAME(cblas_scasum)(KERF_INT n, const void* x, KERF_INT incx);
double KERF_NAME(cblas_dzasum)(KERF_INT n, const void* x, KERF_INT incx);
float KERF_NAME(cblas_scabs1)(const void* z);
double KERF_NAME(cblas_dcabs1)(const void* z);

/* The index, from 0, of the first element with the largest |re| + |im|. */
CBLAS_INDEX KERF_NAME(cblas_isamax)(KERF_INT n, const float* x, KERF_INT incx);
CBLAS_INDEX KERF_NAME(cblas_idamax)(KERF_INT n, const double* x, KERF_INT incx);
CBLAS_INDEX KERF_NAME(cblas_icamax)(KERF_INT n, const void* x, KERF_INT incx);
CBLAS_INDEX KERF_NAME(cblas_izamax)(KERF_INT n, const void* x, KERF_INT incx);

/* y = x, and the exchange of x and y. */
void KERF_NAME(cblas_scopy)(KERF_INT n, const float* x, KERF_INT incx, float* y, KERF_INT incy);
void KERF_NAME(cblas_dcopy)(KERF_INT n, const double* x, KERF_INT incx, double* y, KERF_INT incy);
void KERF_NAME(cblas_ccopy)(KERF_INT n, const void* x, KERF_INT incx, void* y, KERF_INT incy);
void KERF_NAME(cblas_zcopy)(KERF_INT n, const void* x, KERF_INT incx, void* y, KERF_INT incy);
void KERF_NAME(cblas_sswap)(KERF_INT n, float* x, KERF_INT incx, float* y, KERF_INT incy);
void KERF_NAME(cblas_dswap)(KERF_INT n, double* x, KERF_INT incx, double* y, KERF_INT incy);
void KERF_NAME(cblas_cswap)(KERF_INT n, void* x, KERF_INT incx, void* y, KERF_INT incy);
void KERF_NAME(cblas_zswap)(KERF_INT n, void* x, KERF_INT incx, void* y, KERF_INT incy);

/* x = alpha * x */
void KERF_NAME(cblas_sscal)(KERF_INT n, float alpha, float* x, KERF_INT incx);
void KERF_NAME(cblas_dscal)(KERF_INT n, double alpha, double* x, KERF_INT incx);
void KERF_NAME(cblas_cscal)(KERF_INT n, const void* alpha, void* x, KERF_INT incx);
void KERF_NAME(cblas_zscal)(KERF_INT n, const void* alpha, void* x, KERF_INT incx);
void KERF_NAME(cblas_csscal)(KERF_INT n, float alpha, void* x, KERF_INT incx);
void KERF_NAME(cblas_zdscal)(KERF_INT n, double alpha, void* x, KERF_INT incx);

/* y = alpha * x + y, and y = alpha * x + beta * y. */
void KERF_NAME(cblas_saxpy)(KERF_INT n, float alpha, const float* x, KERF_INT incx, float* y,
    KERF_INT incy);
void KERF_NAME(cblas_daxpy)(KERF_INT n, double alpha, const double* x, KERF_INT incx, double* y,
    KERF_INT incy);
void KERF_NAME(cblas_caxpy)(KERF_INT n, const void* alpha, const void* x, KERF_INT incx, void* y,
    KERF_INT incy);
void KERF_NAME(cblas_zaxpy)(KERF_INT n, const void* alpha, const void* x, KERF_INT incx, void* y,
    KERF_INT incy);
void KERF_NAME(cblas_saxpby)(KERF_INT n, float alpha, const float* x, KERF_INT incx, float beta,
    float* y, KERF_INT incy);
void KERF_NAME(cblas_daxpby)(KERF_INT n, double alpha, const double* x, KERF_INT incx, double beta,
    double* y, KERF_INT incy);
void KERF_NAME(cblas_caxpby)(KERF_INT n, const void* alpha, const void* x, KERF_INT incx,
    const void* beta, void* y, KERF_INT incy);
void KERF_NAME(cblas_zaxpby)(KERF_INT n, const void* alpha, const void* x, KERF_INT incx,
    const void* beta, void* y, KERF_INT incy);

/* Plane rotations, plain and modified: to construct, and to apply. */
void KERF_NAME(cblas_srotg)(float* a, float* b, float* c, float* s);
void KERF_NAME(cblas_drotg)(double* a, double* b, double* c, double* s);
void KERF_NAME(cblas_crotg)(void* a, void* b, float* c, void* s);
void KERF_NAME(cblas_zrotg)(void* a, void* b, double* c, void* s);
void KERF_NAME(cblas_srotmg)(float* d1, float* d2, float* x1, float y1, float* param);
void KERF_NAME(cblas_drotmg)(double* d1, double* d2, double* x1, double y1, double* param);
void KERF_NAME(cblas_srot)(KERF_INT n, float* x, KERF_INT incx, float* y, KERF_INT incy, float c,
    float s);
void KERF_NAME(cblas_drot)(KERF_INT n, double* x, KERF_INT incx, double* y, KERF_INT incy, double c,
    double s);
void KERF_NAME(cblas_csrot)(KERF_INT n, void* x, KERF_INT incx, void* y, KERF_INT incy, float c,
    float s);
void KERF_NAME(cblas_zdrot)(KERF_INT n, void* x, KERF_INT incx, void* y, KERF_INT incy, double c,
    double s);
void KERF_NAME(cblas_srotm)(KERF_INT n, float* x, KERF_INT incx, float* y, KERF_INT incy,
    const float* param);
void KERF_NAME(cblas_drotm)(KERF_INT n, double* x, KERF_INT incx, double* y, KERF_INT incy,
    const double* param);

/* ---- Level 2 ---- */

/* y = alpha * op(A) * x + beta * y, with A full or banded. */
void KERF_NAME(cblas_sgemv)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE trans, KERF_INT m, KERF_INT n,
    float alpha, const float* a, KERF_INT lda, const float* x, KERF_INT incx, float beta, float* y,
    KERF_INT incy);
void KERF_NAME(cblas_dgemv)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE trans, KERF_INT m, KERF_INT n,
    double alpha, const double* a, KERF_INT lda, const double* x, KERF_INT incx, double beta,
    double* y, KERF_INT incy);
void KERF_NAME(cblas_cgemv)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE trans, KERF_INT m, KERF_INT n,
    const void* alpha, const void* a, KERF_INT lda, const void* x, KERF_INT incx, const void* beta,
    void* y, KERF_INT incy);
void KERF_NAME(cblas_zgemv)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE trans, KERF_INT m, KERF_INT n,
    const void* alpha, const void* a, KERF_INT lda, const void* x, KERF_INT incx, const void* beta,
    void* y, KERF_INT incy);
void KERF_NAME(cblas_sgbmv)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE trans, KERF_INT m, KERF_INT n,
    KERF_INT kl, KERF_INT ku, float alpha, const float* a, KERF_INT lda, const float* x,
    KERF_INT incx, float beta, float* y, KERF_INT incy);
void KERF_NAME(cblas_dgbmv)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE trans, KERF_INT m, KERF_INT n,
    KERF_INT kl, KERF_INT ku, double alpha, const double* a, KERF_INT lda, const double* x,
    KERF_INT incx, double beta, double* y, KERF_INT incy);
void KERF_NAME(cblas_cgbmv)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE trans, KERF_INT m, KERF_INT n,
    KERF_INT kl, KERF_INT ku, const void* alpha, const void* a, KERF_INT lda, const void* x,
    KERF_INT incx, const void* beta, void* y, KERF_INT incy);
void KERF_NAME(cblas_zgbmv)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE trans, KERF_INT m, KERF_INT n,
    KERF_INT kl, KERF_INT ku, const void* alpha, const void* a, KERF_INT lda, const void* x,
    KERF_INT incx, const void* beta, void* y, KERF_INT incy);

/* The same with A symmetric or Hermitian: full, banded or packed. */
void KERF_NAME(cblas_ssymv)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, KERF_INT n, float alpha,
    const float* a, KERF_INT lda, const float* x, KERF_INT incx, float beta, float* y,
    KERF_INT incy);
void KERF_NAME(cblas_dsymv)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, KERF_INT n, double alpha,
    const double* a, KERF_INT lda, const double* x, KERF_INT incx, double beta, double* y,
    KERF_INT incy);
void KERF_NAME(cblas_chemv)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, KERF_INT n, const void* alpha,
    const void* a, KERF_INT lda, const void* x, KERF_INT incx, const void* beta, void* y,
    KERF_INT incy);
void KERF_NAME(cblas_zhemv)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, KERF_INT n, const void* alpha,
    const void* a, KERF_INT lda, const void* x, KERF_INT incx, const void* beta, void* y,
    KERF_INT incy);
void KERF_NAME(cblas_ssbmv)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, KERF_INT n, KERF_INT k,
    float alpha, const float* a, KERF_INT lda, const float* x, KERF_INT incx, float beta, float* y,
    KERF_INT incy);
void KERF_NAME(cblas_dsbmv)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, KERF_INT n, KERF_INT k,
    double alpha, const double* a, KERF_INT lda, const double* x, KERF_INT incx, double beta,
    double* y, KERF_INT incy);
void KERF_NAME(cblas_chbmv)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, KERF_INT n, KERF_INT k,
    const void* alpha, const void* a, KERF_INT lda, const void* x, KERF_INT incx, const void* beta,
    void* y, KERF_INT incy);
void KERF_NAME(cblas_zhbmv)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, KERF_INT n, KERF_INT k,
    const void* alpha, const void* a, KERF_INT lda, const void* x, KERF_INT incx, const void* beta,
    void* y, KERF_INT incy);
void KERF_NAME(cblas_sspmv)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, KERF_INT n, float alpha,
    const float* ap, const float* x, KERF_INT incx, float beta, float* y, KERF_INT incy);
void KERF_NAME(cblas_dspmv)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, KERF_INT n, double alpha,
    const double* ap, const double* x, KERF_INT incx, double beta, double* y, KERF_INT incy);
void KERF_NAME(cblas_chpmv)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, KERF_INT n, const void* alpha,
    const void* ap, const void* x, KERF_INT incx, const void* beta, void* y, KERF_INT incy);
void KERF_NAME(cblas_zhpmv)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, KERF_INT n, const void* alpha,
    const void* ap, const void* x, KERF_INT incx, const void* beta, void* y, KERF_INT incy);

/* x = op(A) * x, with A triangular: full, banded or packed. */
void KERF_NAME(cblas_strmv)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans,
    CBLAS_DIAG diag, KERF_INT n, const float* a, KERF_INT lda, float* x, KERF_INT incx);
void KERF_NAME(cblas_dtrmv)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans,
    CBLAS_DIAG diag, KERF_INT n, const double* a, KERF_INT lda, double* x, KERF_INT incx);
void KERF_NAME(cblas_ctrmv)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans,
    CBLAS_DIAG diag, KERF_INT n, const void* a, KERF_INT lda, void* x, KERF_INT incx);
void KERF_NAME(cblas_ztrmv)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans,
    CBLAS_DIAG diag, KERF_INT n, const void* a, KERF_INT lda, void* x, KERF_INT incx);
void KERF_NAME(cblas_stbmv)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans,
    CBLAS_DIAG diag, KERF_INT n, KERF_INT k, const float* a, KERF_INT lda, float* x, KERF_INT incx);
void KERF_NAME(cblas_dtbmv)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans,
    CBLAS_DIAG diag, KERF_INT n, KERF_INT k, const double* a, KERF_INT lda, double* x,
    KERF_INT incx);
void KERF_NAME(cblas_ctbmv)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans,
    CBLAS_DIAG diag, KERF_INT n, KERF_INT k, const void* a, KERF_INT lda, void* x, KERF_INT incx);
void KERF_NAME(cblas_ztbmv)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans,
    CBLAS_DIAG diag, KERF_INT n, KERF_INT k, const void* a, KERF_INT lda, void* x, KERF_INT incx);
void KERF_NAME(cblas_stpmv)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans,
    CBLAS_DIAG diag, KERF_INT n, const float* ap, float* x, KERF_INT incx);
void KERF_NAME(cblas_dtpmv)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans,
    CBLAS_DIAG diag, KERF_INT n, const double* ap, double* x, KERF_INT incx);
void KERF_NAME(cblas_ctpmv)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans,
    CBLAS_DIAG diag, KERF_INT n, const void* ap, void* x, KERF_INT incx);
void KERF_NAME(cblas_ztpmv)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans,
    CBLAS_DIAG diag, KERF_INT n, const void* ap, void* x, KERF_INT incx);

/* x becomes the solution of op(A) * result = x. */
void KERF_NAME(cblas_strsv)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans,
    CBLAS_DIAG diag, KERF_INT n, const float* a, KERF_INT lda, float* x, KERF_INT incx);
void KERF_NAME(cblas_dtrsv)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans,
    CBLAS_DIAG diag, KERF_INT n, const double* a, KERF_INT lda, double* x, KERF_INT incx);
void KERF_NAME(cblas_ctrsv)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans,
    CBLAS_DIAG diag, KERF_INT n, const void* a, KERF_INT lda, void* x, KERF_INT incx);
void KERF_NAME(cblas_ztrsv)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans,
    CBLAS_DIAG diag, KERF_INT n, const void* a, KERF_INT lda, void* x, KERF_INT incx);
void KERF_NAME(cblas_stbsv)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans,
    CBLAS_DIAG diag, KERF_INT n, KERF_INT k, const float* a, KERF_INT lda, float* x, KERF_INT incx);
void KERF_NAME(cblas_dtbsv)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans,
    CBLAS_DIAG diag, KERF_INT n, KERF_INT k, const double* a, KERF_INT lda, double* x,
    KERF_INT incx);
void KERF_NAME(cblas_ctbsv)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans,
    CBLAS_DIAG diag, KERF_INT n, KERF_INT k, const void* a, KERF_INT lda, void* x, KERF_INT incx);
void KERF_NAME(cblas_ztbsv)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans,
    CBLAS_DIAG diag, KERF_INT n, KERF_INT k, const void* a, KERF_INT lda, void* x, KERF_INT incx);
void KERF_NAME(cblas_stpsv)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans,
    CBLAS_DIAG diag, KERF_INT n, const float* ap, float* x, KERF_INT incx);
void KERF_NAME(cblas_dtpsv)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans,
    CBLAS_DIAG diag, KERF_INT n, const double* ap, double* x, KERF_INT incx);
void KERF_NAME(cblas_ctpsv)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans,
    CBLAS_DIAG diag, KERF_INT n, const void* ap, void* x, KERF_INT incx);
void KERF_NAME(cblas_ztpsv)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans,
    CBLAS_DIAG diag, KERF_INT n, const void* ap, void* x, KERF_INT incx);

/* A += alpha * x * y' */
void KERF_NAME(cblas_sger)(CBLAS_LAYOUT layout, KERF_INT m, KERF_INT n, float alpha, const float* x,
    KERF_INT incx, const float* y, KERF_INT incy, float* a, KERF_INT lda);
void KERF_NAME(cblas_dger)(CBLAS_LAYOUT layout, KERF_INT m, KERF_INT n, double alpha,
    const double* x, KERF_INT incx, const double* y, KERF_INT incy, double* a, KERF_INT lda);
void KERF_NAME(cblas_cgeru)(CBLAS_LAYOUT layout, KERF_INT m, KERF_INT n, const void* alpha,
    const void* x, KERF_INT incx, const void* y, KERF_INT incy, void* a, KERF_INT lda);
void KERF_NAME(cblas_zgeru)(CBLAS_LAYOUT layout, KERF_INT m, KERF_INT n, const void* alpha,
    const void* x, KERF_INT incx, const void* y, KERF_INT incy, void* a, KERF_INT lda);
void KERF_NAME(cblas_cgerc)(CBLAS_LAYOUT layout, KERF_INT m, KERF_INT n, const void* alpha,
    const void* x, KERF_INT incx, const void* y, KERF_INT incy, void* a, KERF_INT lda);
void KERF_NAME(cblas_zgerc)(CBLAS_LAYOUT layout, KERF_INT m, KERF_INT n, const void* alpha,
    const void* x, KERF_INT incx, const void* y, KERF_INT incy, void* a, KERF_INT lda);

/* A += alpha * x * x', with A symmetric or Hermitian: full or packed. */
void KERF_NAME(cblas_ssyr)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, KERF_INT n, float alpha,
    const float* x, KERF_INT incx, float* a, KERF_INT lda);
void KERF_NAME(cblas_dsyr)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, KERF_INT n, double alpha,
    const double* x, KERF_INT incx, double* a, KERF_INT lda);
void KERF_NAME(cblas_cher)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, KERF_INT n, float alpha,
    const void* x, KERF_INT incx, void* a, KERF_INT lda);
void KERF_NAME(cblas_zher)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, KERF_INT n, double alpha,
    const void* x, KERF_INT incx, void* a, KERF_INT lda);
void KERF_NAME(cblas_sspr)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, KERF_INT n, float alpha,
    const float* x, KERF_INT incx, float* ap);
void KERF_NAME(cblas_dspr)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, KERF_INT n, double alpha,
    const double* x, KERF_INT incx, double* ap);
void KERF_NAME(cblas_chpr)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, KERF_INT n, float alpha,
    const void* x, KERF_INT incx, void* ap);
void KERF_NAME(cblas_zhpr)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, KERF_INT n, double alpha,
    const void* x, KERF_INT incx, void* ap);

/* A += alpha * x * y' + (alpha * x * y')' */
void KERF_NAME(cblas_ssyr2)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, KERF_INT n, float alpha,
    const float* x, KERF_INT incx, const float* y, KERF_INT incy, float* a, KERF_INT lda);
void KERF_NAME(cblas_dsyr2)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, KERF_INT n, double alpha,
    const double* x, KERF_INT incx, const double* y, KERF_INT incy, double* a, KERF_INT lda);
void KERF_NAME(cblas_cher2)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, KERF_INT n, const void* alpha,
    const void* x, KERF_INT incx, const void* y, KERF_INT incy, void* a, KERF_INT lda);
void KERF_NAME(cblas_zher2)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, KERF_INT n, const void* alpha,
    const void* x, KERF_INT incx, const void* y, KERF_INT incy, void* a, KERF_INT lda);
void KERF_NAME(cblas_sspr2)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, KERF_INT n, float alpha,
    const float* x, KERF_INT incx, const float* y, KERF_INT incy, float* ap);
void KERF_NAME(cblas_dspr2)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, KERF_INT n, double alpha,
    const double* x, KERF_INT incx, const double* y, KERF_INT incy, double* ap);
void KERF_NAME(cblas_chpr2)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, KERF_INT n, const void* alpha,
    const void* x, KERF_INT incx, const void* y, KERF_INT incy, void* ap);
void KERF_NAME(cblas_zhpr2)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, KERF_INT n, const void* alpha,
    const void* x, KERF_INT incx, const void* y, KERF_INT incy, void* ap);

/* ---- Level 3 ---- */

/* C = alpha * op(A) * op(B) + beta * C, with op(A) of m by k. A large gemm3m takes three real
   products in place of four: it is faster, and small imaginary parts are less accurate. */
void KERF_NAME(cblas_sgemm)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transa, CBLAS_TRANSPOSE transb,
    KERF_INT m, KERF_INT n, KERF_INT k, float alpha, const float* a, KERF_INT lda, const float* b,
    KERF_INT ldb, float beta, float* c, KERF_INT ldc);
void KERF_NAME(cblas_dgemm)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transa, CBLAS_TRANSPOSE transb,
    KERF_INT m, KERF_INT n, KERF_INT k, double alpha, const double* a, KERF_INT lda,
    const double* b, KERF_INT ldb, double beta, double* c, KERF_INT ldc);
void KERF_NAME(cblas_cgemm)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transa, CBLAS_TRANSPOSE transb,
    KERF_INT m, KERF_INT n, KERF_INT k, const void* alpha, const void* a, KERF_INT lda,
    const void* b, KERF_INT ldb, const void* beta, void* c, KERF_INT ldc);
void KERF_NAME(cblas_zgemm)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transa, CBLAS_TRANSPOSE transb,
    KERF_INT m, KERF_INT n, KERF_INT k, const void* alpha, const void* a, KERF_INT lda,
    const void* b, KERF_INT ldb, const void* beta, void* c, KERF_INT ldc);
void KERF_NAME(cblas_cgemm3m)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transa, CBLAS_TRANSPOSE transb,
    KERF_INT m, KERF_INT n, KERF_INT k, const void* alpha, const void* a, KERF_INT lda,
    const void* b, KERF_INT ldb, const void* beta, void* c, KERF_INT ldc);
void KERF_NAME(cblas_zgemm3m)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transa, CBLAS_TRANSPOSE transb,
    KERF_INT m, KERF_INT n, KERF_INT k, const void* alpha, const void* a, KERF_INT lda,
    const void* b, KERF_INT ldb, const void* beta, void* c, KERF_INT ldc);

/* The same in one triangle of a square C, under two names. */
void KERF_NAME(cblas_sgemmtr)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transa,
    CBLAS_TRANSPOSE transb, KERF_INT n, KERF_INT k, float alpha, const float* a, KERF_INT lda,
    const float* b, KERF_INT ldb, float beta, float* c, KERF_INT ldc);
void KERF_NAME(cblas_dgemmtr)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transa,
    CBLAS_TRANSPOSE transb, KERF_INT n, KERF_INT k, double alpha, const double* a, KERF_INT lda,
    const double* b, KERF_INT ldb, double beta, double* c, KERF_INT ldc);
void KERF_NAME(cblas_cgemmtr)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transa,
    CBLAS_TRANSPOSE transb, KERF_INT n, KERF_INT k, const void* alpha, const void* a, KERF_INT lda,
    const void* b, KERF_INT ldb, const void* beta, void* c, KERF_INT ldc);
void KERF_NAME(cblas_zgemmtr)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transa,
    CBLAS_TRANSPOSE transb, KERF_INT n, KERF_INT k, const void* alpha, const void* a, KERF_INT lda,
    const void* b, KERF_INT ldb, const void* beta, void* c, KERF_INT ldc);
void KERF_NAME(cblas_sgemmt)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transa,
    CBLAS_TRANSPOSE transb, KERF_INT n, KERF_INT k, float alpha, const float* a, KERF_INT lda,
    const float* b, KERF_INT ldb, float beta, float* c, KERF_INT ldc);
void KERF_NAME(cblas_dgemmt)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transa,
    CBLAS_TRANSPOSE transb, KERF_INT n, KERF_INT k, double alpha, const double* a, KERF_INT lda,
    const double* b, KERF_INT ldb, double beta, double* c, KERF_INT ldc);
void KERF_NAME(cblas_cgemmt)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transa,
    CBLAS_TRANSPOSE transb, KERF_INT n, KERF_INT k, const void* alpha, const void* a, KERF_INT lda,
    const void* b, KERF_INT ldb, const void* beta, void* c, KERF_INT ldc);
void KERF_NAME(cblas_zgemmt)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transa,
    CBLAS_TRANSPOSE transb, KERF_INT n, KERF_INT k, const void* alpha, const void* a, KERF_INT lda,
    const void* b, KERF_INT ldb, const void* beta, void* c, KERF_INT ldc);

/* C = alpha * A * B + beta * C, or B * A, with A symmetric or Hermitian. */
void KERF_NAME(cblas_ssymm)(CBLAS_LAYOUT layout, CBLAS_SIDE side, CBLAS_UPLO uplo, KERF_INT m,
    KERF_INT n, float alpha, const float* a, KERF_INT lda, const float* b, KERF_INT ldb, float beta,
    float* c, KERF_INT ldc);
void KERF_NAME(cblas_dsymm)(CBLAS_LAYOUT layout, CBLAS_SIDE side, CBLAS_UPLO uplo, KERF_INT m,
    KERF_INT n, double alpha, const double* a, KERF_INT lda, const double* b, KERF_INT ldb,
    double beta, double* c, KERF_INT ldc);
void KERF_NAME(cblas_csymm)(CBLAS_LAYOUT layout, CBLAS_SIDE side, CBLAS_UPLO uplo, KERF_INT m,
    KERF_INT n, const void* alpha, const void* a, KERF_INT lda, const void* b, KERF_INT ldb,
    const void* beta, void* c, KERF_INT ldc);
void KERF_NAME(cblas_zsymm)(CBLAS_LAYOUT layout, CBLAS_SIDE side, CBLAS_UPLO uplo, KERF_INT m,
    KERF_INT n, const void* alpha, const void* a, KERF_INT lda, const void* b, KERF_INT ldb,
    const void* beta, void* c, KERF_INT ldc);
void KERF_NAME(cblas_chemm)(CBLAS_LAYOUT layout, CBLAS_SIDE side, CBLAS_UPLO uplo, KERF_INT m,
    KERF_INT n, const void* alpha, const void* a, KERF_INT lda, const void* b, KERF_INT ldb,
    const void* beta, void* c, KERF_INT ldc);
void KERF_NAME(cblas_zhemm)(CBLAS_LAYOUT layout, CBLAS_SIDE side, CBLAS_UPLO uplo, KERF_INT m,
    KERF_INT n, const void* alpha, const void* a, KERF_INT lda, const void* b, KERF_INT ldb,
    const void* beta, void* c, KERF_INT ldc);

/* One triangle of C = alpha * op(A) * op(A)' + beta * C. */
void KERF_NAME(cblas_ssyrk)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans, KERF_INT n,
    KERF_INT k, float alpha, const float* a, KERF_INT lda, float beta, float* c, KERF_INT ldc);
void KERF_NAME(cblas_dsyrk)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans, KERF_INT n,
    KERF_INT k, double alpha, const double* a, KERF_INT lda, double beta, double* c, KERF_INT ldc);
void KERF_NAME(cblas_csyrk)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans, KERF_INT n,
    KERF_INT k, const void* alpha, const void* a, KERF_INT lda, const void* beta, void* c,
    KERF_INT ldc);
void KERF_NAME(cblas_zsyrk)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans, KERF_INT n,
    KERF_INT k, const void* alpha, const void* a, KERF_INT lda, const void* beta, void* c,
    KERF_INT ldc);
void KERF_NAME(cblas_cherk)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans, KERF_INT n,
    KERF_INT k, float alpha, const void* a, KERF_INT lda, float beta, void* c, KERF_INT ldc);
void KERF_NAME(cblas_zherk)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans, KERF_INT n,
    KERF_INT k, double alpha, const void* a, KERF_INT lda, double beta, void* c, KERF_INT ldc);

/* One triangle of C = P + P' + beta * C, where P = alpha * op(A) * op(B)'. */
void KERF_NAME(cblas_ssyr2k)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans,
    KERF_INT n, KERF_INT k, float alpha, const float* a, KERF_INT lda, const float* b, KERF_INT ldb,
    float beta, float* c, KERF_INT ldc);
void KERF_NAME(cblas_dsyr2k)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans,
    KERF_INT n, KERF_INT k, double alpha, const double* a, KERF_INT lda, const double* b,
    KERF_INT ldb, double beta, double* c, KERF_INT ldc);
void KERF_NAME(cblas_csyr2k)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans,
    KERF_INT n, KERF_INT k, const void* alpha, const void* a, KERF_INT lda, const void* b,
    KERF_INT ldb, const void* beta, void* c, KERF_INT ldc);
void KERF_NAME(cblas_zsyr2k)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans,
    KERF_INT n, KERF_INT k, const void* alpha, const void* a, KERF_INT lda, const void* b,
    KERF_INT ldb, const void* beta, void* c, KERF_INT ldc);
void KERF_NAME(cblas_cher2k)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans,
    KERF_INT n, KERF_INT k, const void* alpha, const void* a, KERF_INT lda, const void* b,
    KERF_INT ldb, float beta, void* c, KERF_INT ldc);
void KERF_NAME(cblas_zher2k)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans,
    KERF_INT n, KERF_INT k, const void* alpha, const void* a, KERF_INT lda, const void* b,
    KERF_INT ldb, double beta, void* c, KERF_INT ldc);

/* B = alpha * op(A) * B, or B * op(A), with A triangular; and the same with the inverse of A. */
void KERF_NAME(cblas_strmm)(CBLAS_LAYOUT layout, CBLAS_SIDE side, CBLAS_UPLO uplo,
    CBLAS_TRANSPOSE transa, CBLAS_DIAG diag, KERF_INT m, KERF_INT n, float alpha, const float* a,
    KERF_INT lda, float* b, KERF_INT ldb);
void KERF_NAME(cblas_dtrmm)(CBLAS_LAYOUT layout, CBLAS_SIDE side, CBLAS_UPLO uplo,
    CBLAS_TRANSPOSE transa, CBLAS_DIAG diag, KERF_INT m, KERF_INT n, double alpha, const double* a,
    KERF_INT lda, double* b, KERF_INT ldb);
void KERF_NAME(cblas_ctrmm)(CBLAS_LAYOUT layout, CBLAS_SIDE side, CBLAS_UPLO uplo,
    CBLAS_TRANSPOSE transa, CBLAS_DIAG diag, KERF_INT m, KERF_INT n, const void* alpha,
    const void* a, KERF_INT lda, void* b, KERF_INT ldb);
void KERF_NAME(cblas_ztrmm)(CBLAS_LAYOUT layout, CBLAS_SIDE side, CBLAS_UPLO uplo,
    CBLAS_TRANSPOSE transa, CBLAS_DIAG diag, KERF_INT m, KERF_INT n, const void* alpha,
    const void* a, KERF_INT lda, void* b, KERF_INT ldb);
void KERF_NAME(cblas_strsm)(CBLAS_LAYOUT layout, CBLAS_SIDE side, CBLAS_UPLO uplo,
    CBLAS_TRANSPOSE transa, CBLAS_DIAG diag, KERF_INT m, KERF_INT n, float alpha, const float* a,
    KERF_INT lda, float* b, KERF_INT ldb);
void KERF_NAME(cblas_dtrsm)(CBLAS_LAYOUT layout, CBLAS_SIDE side, CBLAS_UPLO uplo,
    CBLAS_TRANSPOSE transa, CBLAS_DIAG diag, KERF_INT m, KERF_INT n, double alpha, const double* a,
    KERF_INT lda, double* b, KERF_INT ldb);
void KERF_NAME(cblas_ctrsm)(CBLAS_LAYOUT layout, CBLAS_SIDE side, CBLAS_UPLO uplo,
    CBLAS_TRANSPOSE transa, CBLAS_DIAG diag, KERF_INT m, KERF_INT n, const void* alpha,
    const void* a, KERF_INT lda, void* b, KERF_INT ldb);
void KERF_NAME(cblas_ztrsm)(CBLAS_LAYOUT layout, CBLAS_SIDE side, CBLAS_UPLO uplo,
    CBLAS_TRANSPOSE transa, CBLAS_DIAG diag, KERF_INT m, KERF_INT n, const void* alpha,
    const void* a, KERF_INT lda, void* b, KERF_INT ldb);

/* ---- Extensions ---- */

/* The index, from 0, of the first element with the smallest |re| + |im|. */
CBLAS_INDEX KERF_NAME(cblas_isamin)(KERF_INT n, const float* x, KERF_INT incx);
CBLAS_INDEX KERF_NAME(cblas_idamin)(KERF_INT n, const double* x, KERF_INT incx);
CBLAS_INDEX KERF_NAME(cblas_icamin)(KERF_INT n, const void* x, KERF_INT incx);
CBLAS_INDEX KERF_NAME(cblas_izamin)(KERF_INT n, const void* x, KERF_INT incx);

/* C = alpha * A + beta * C */
void KERF_NAME(cblas_sgeadd)(CBLAS_LAYOUT layout, KERF_INT m, KERF_INT n, float alpha,
    const float* a, KERF_INT lda, float beta, float* c, KERF_INT ldc);
void KERF_NAME(cblas_dgeadd)(CBLAS_LAYOUT layout, KERF_INT m, KERF_INT n, double alpha,
    const double* a, KERF_INT lda, double beta, double* c, KERF_INT ldc);
void KERF_NAME(cblas_cgeadd)(CBLAS_LAYOUT layout, KERF_INT m, KERF_INT n, const void* alpha,
    const void* a, KERF_INT lda, const void* beta, void* c, KERF_INT ldc);
void KERF_NAME(cblas_zgeadd)(CBLAS_LAYOUT layout, KERF_INT m, KERF_INT n, const void* alpha,
    const void* a, KERF_INT lda, const void* beta, void* c, KERF_INT ldc);

/* B = alpha * op(A), with A of rows by cols: into another matrix, or in place. */
void KERF_NAME(cblas_somatcopy)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE trans, KERF_INT rows,
    KERF_INT cols, float alpha, const float* a, KERF_INT lda, float* b, KERF_INT ldb);
void KERF_NAME(cblas_domatcopy)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE trans, KERF_INT rows,
    KERF_INT cols, double alpha, const double* a, KERF_INT lda, double* b, KERF_INT ldb);
void KERF_NAME(cblas_comatcopy)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE trans, KERF_INT rows,
    KERF_INT cols, const void* alpha, const void* a, KERF_INT lda, void* b, KERF_INT ldb);
void KERF_NAME(cblas_zomatcopy)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE trans, KERF_INT rows,
    KERF_INT cols, const void* alpha, const void* a, KERF_INT lda, void* b, KERF_INT ldb);
void KERF_NAME(cblas_simatcopy)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE trans, KERF_INT rows,
    KERF_INT cols, float alpha, float* a, KERF_INT lda, KERF_INT ldb);
void KERF_NAME(cblas_dimatcopy)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE trans, KERF_INT rows,
    KERF_INT cols, double alpha, double* a, KERF_INT lda, KERF_INT ldb);
void KERF_NAME(cblas_cimatcopy)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE trans, KERF_INT rows,
    KERF_INT cols, const void* alpha, void* a, KERF_INT lda, KERF_INT ldb);
void KERF_NAME(cblas_zimatcopy)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE trans, KERF_INT rows,
    KERF_INT cols, const void* alpha, void* a, KERF_INT lda, KERF_INT ldb);

/* Groups of products. a, b and c have an element for each product, the other arrays one for each
 * group. Every product has the bits of the single call. No two may write the same element. */
void KERF_NAME(cblas_sgemm_batch)(CBLAS_LAYOUT layout, const CBLAS_TRANSPOSE* transa,
    const CBLAS_TRANSPOSE* transb, const KERF_INT* m, const KERF_INT* n, const KERF_INT* k,
    const float* alpha, const float** a, const KERF_INT* lda, const float** b, const KERF_INT* ldb,
    const float* beta, float** c, const KERF_INT* ldc, KERF_INT group_count,
    const KERF_INT* group_size);
void KERF_NAME(cblas_dgemm_batch)(CBLAS_LAYOUT layout, const CBLAS_TRANSPOSE* transa,
    const CBLAS_TRANSPOSE* transb, const KERF_INT* m, const KERF_INT* n, const KERF_INT* k,
    const double* alpha, const double** a, const KERF_INT* lda, const double** b,
    const KERF_INT* ldb, const double* beta, double** c, const KERF_INT* ldc, KERF_INT group_count,
    const KERF_INT* group_size);
void KERF_NAME(cblas_cgemm_batch)(CBLAS_LAYOUT layout, const CBLAS_TRANSPOSE* transa,
    const CBLAS_TRANSPOSE* transb, const KERF_INT* m, const KERF_INT* n, const KERF_INT* k,
    const void* alpha, const void** a, const KERF_INT* lda, const void** b, const KERF_INT* ldb,
    const void* beta, void** c, const KERF_INT* ldc, KERF_INT group_count,
    const KERF_INT* group_size);
void KERF_NAME(cblas_zgemm_batch)(CBLAS_LAYOUT layout, const CBLAS_TRANSPOSE* transa,
    const CBLAS_TRANSPOSE* transb, const KERF_INT* m, const KERF_INT* n, const KERF_INT* k,
    const void* alpha, const void** a, const KERF_INT* lda, const void** b, const KERF_INT* ldb,
    const void* beta, void** c, const KERF_INT* ldc, KERF_INT group_count,
    const KERF_INT* group_size);

/* Products of one shape, whose operands lie so many elements apart. A stride of 0 shares A or B. */
void KERF_NAME(cblas_sgemm_batch_strided)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transa,
    CBLAS_TRANSPOSE transb, KERF_INT m, KERF_INT n, KERF_INT k, float alpha, const float* a,
    KERF_INT lda, KERF_INT stridea, const float* b, KERF_INT ldb, KERF_INT strideb, float beta,
    float* c, KERF_INT ldc, KERF_INT stridec, KERF_INT batch_size);
void KERF_NAME(cblas_dgemm_batch_strided)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transa,
    CBLAS_TRANSPOSE transb, KERF_INT m, KERF_INT n, KERF_INT k, double alpha, const double* a,
    KERF_INT lda, KERF_INT stridea, const double* b, KERF_INT ldb, KERF_INT strideb, double beta,
    double* c, KERF_INT ldc, KERF_INT stridec, KERF_INT batch_size);
void KERF_NAME(cblas_cgemm_batch_strided)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transa,
    CBLAS_TRANSPOSE transb, KERF_INT m, KERF_INT n, KERF_INT k, const void* alpha, const void* a,
    KERF_INT lda, KERF_INT stridea, const void* b, KERF_INT ldb, KERF_INT strideb, const void* beta,
    void* c, KERF_INT ldc, KERF_INT stridec, KERF_INT batch_size);
void KERF_NAME(cblas_zgemm_batch_strided)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transa,
    CBLAS_TRANSPOSE transb, KERF_INT m, KERF_INT n, KERF_INT k, const void* alpha, const void* a,
    KERF_INT lda, KERF_INT stridea, const void* b, KERF_INT ldb, KERF_INT strideb, const void* beta,
    void* c, KERF_INT ldc, KERF_INT stridec, KERF_INT batch_size);

/* An operand packed once, with its alpha, for many products. get_size gives the bytes that dest
 * needs. compute takes CblasPacked as the transposition of a packed operand and only reads it, so
 * threads may share it, each with its own size for the dimension that the operand lacks.
 * The buffer is for this process: it is not a format to store or send. */
size_t KERF_NAME(cblas_sgemm_pack_get_size)(CBLAS_IDENTIFIER identifier, KERF_INT m, KERF_INT n,
    KERF_INT k);
size_t KERF_NAME(cblas_dgemm_pack_get_size)(CBLAS_IDENTIFIER identifier, KERF_INT m, KERF_INT n,
    KERF_INT k);
void KERF_NAME(cblas_sgemm_pack)(CBLAS_LAYOUT layout, CBLAS_IDENTIFIER identifier,
    CBLAS_TRANSPOSE trans, KERF_INT m, KERF_INT n, KERF_INT k, float alpha, const float* src,
    KERF_INT ld, float* dest);
void KERF_NAME(cblas_dgemm_pack)(CBLAS_LAYOUT layout, CBLAS_IDENTIFIER identifier,
    CBLAS_TRANSPOSE trans, KERF_INT m, KERF_INT n, KERF_INT k, double alpha, const double* src,
    KERF_INT ld, double* dest);
void KERF_NAME(cblas_sgemm_compute)(CBLAS_LAYOUT layout, int transa, int transb, KERF_INT m,
    KERF_INT n, KERF_INT k, const float* a, KERF_INT lda, const float* b, KERF_INT ldb, float beta,
    float* c, KERF_INT ldc);
void KERF_NAME(cblas_dgemm_compute)(CBLAS_LAYOUT layout, int transa, int transb, KERF_INT m,
    KERF_INT n, KERF_INT k, const double* a, KERF_INT lda, const double* b, KERF_INT ldb,
    double beta, double* c, KERF_INT ldc);

/* ---- Narrow types ---- */

/* gemm on the bits of bfloat16 or IEEE half-precision numbers, with sums and results in float. */
void KERF_NAME(cblas_gemm_bf16bf16f32)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transa,
    CBLAS_TRANSPOSE transb, KERF_INT m, KERF_INT n, KERF_INT k, float alpha, const uint16_t* a,
    KERF_INT lda, const uint16_t* b, KERF_INT ldb, float beta, float* c, KERF_INT ldc);
void KERF_NAME(cblas_gemm_f16f16f32)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transa,
    CBLAS_TRANSPOSE transb, KERF_INT m, KERF_INT n, KERF_INT k, float alpha, const uint16_t* a,
    KERF_INT lda, const uint16_t* b, KERF_INT ldb, float beta, float* c, KERF_INT ldc);
void KERF_NAME(cblas_sbgemm)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transa,
    CBLAS_TRANSPOSE transb, KERF_INT m, KERF_INT n, KERF_INT k, float alpha, const uint16_t* a,
    KERF_INT lda, const uint16_t* b, KERF_INT ldb, float beta, float* c, KERF_INT ldc);
void KERF_NAME(cblas_shgemm)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transa,
    CBLAS_TRANSPOSE transb, KERF_INT m, KERF_INT n, KERF_INT k, float alpha, const uint16_t* a,
    KERF_INT lda, const uint16_t* b, KERF_INT ldb, float beta, float* c, KERF_INT ldc);

/* C = alpha * (A + ao) * (B + bo) + beta * C + co, on bytes. In a column-major call A is signed and
 * B unsigned, and in a row-major call the reverse. co is one number, a column of m or a row of n. */
void KERF_NAME(cblas_gemm_s8u8s32)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transa,
    CBLAS_TRANSPOSE transb, CBLAS_OFFSET offsetc, KERF_INT m, KERF_INT n, KERF_INT k, float alpha,
    const void* a, KERF_INT lda, int8_t ao, const void* b, KERF_INT ldb, int8_t bo, float beta,
    int32_t* c, KERF_INT ldc, const int32_t* co);

/* The same on an operand that is packed once, as for sgemm. Here compute takes the alpha. */
size_t KERF_NAME(cblas_gemm_bf16bf16f32_pack_get_size)(CBLAS_IDENTIFIER identifier, KERF_INT m,
    KERF_INT n, KERF_INT k);
void KERF_NAME(cblas_gemm_bf16bf16f32_pack)(CBLAS_LAYOUT layout, CBLAS_IDENTIFIER identifier,
    CBLAS_TRANSPOSE trans, KERF_INT m, KERF_INT n, KERF_INT k, const uint16_t* src, KERF_INT ld,
    uint16_t* dest);
void KERF_NAME(cblas_gemm_bf16bf16f32_compute)(CBLAS_LAYOUT layout, int transa,
    int transb, KERF_INT m, KERF_INT n, KERF_INT k, float alpha, const uint16_t* a,
    KERF_INT lda, const uint16_t* b, KERF_INT ldb, float beta, float* c, KERF_INT ldc);
size_t KERF_NAME(cblas_gemm_f16f16f32_pack_get_size)(CBLAS_IDENTIFIER identifier, KERF_INT m,
    KERF_INT n, KERF_INT k);
void KERF_NAME(cblas_gemm_f16f16f32_pack)(CBLAS_LAYOUT layout, CBLAS_IDENTIFIER identifier,
    CBLAS_TRANSPOSE trans, KERF_INT m, KERF_INT n, KERF_INT k, const uint16_t* src, KERF_INT ld,
    uint16_t* dest);
void KERF_NAME(cblas_gemm_f16f16f32_compute)(CBLAS_LAYOUT layout, int transa,
    int transb, KERF_INT m, KERF_INT n, KERF_INT k, float alpha, const uint16_t* a,
    KERF_INT lda, const uint16_t* b, KERF_INT ldb, float beta, float* c, KERF_INT ldc);
size_t KERF_NAME(cblas_gemm_s8u8s32_pack_get_size)(CBLAS_IDENTIFIER identifier, KERF_INT m,
    KERF_INT n, KERF_INT k);
void KERF_NAME(cblas_gemm_s8u8s32_pack)(CBLAS_LAYOUT layout, CBLAS_IDENTIFIER identifier,
    CBLAS_TRANSPOSE trans, KERF_INT m, KERF_INT n, KERF_INT k, const void* src, KERF_INT ld,
    void* dest);
void KERF_NAME(cblas_gemm_s8u8s32_compute)(CBLAS_LAYOUT layout, int transa,
    int transb, CBLAS_OFFSET offsetc, KERF_INT m, KERF_INT n, KERF_INT k, float alpha,
    const void* a, KERF_INT lda, int8_t ao, const void* b, KERF_INT ldb, int8_t bo, float beta,
    int32_t* c, KERF_INT ldc, const int32_t* co);

/* To the nearest bfloat16, with ties to even, and back. */
void KERF_NAME(cblas_sbstobf16)(KERF_INT n, const float* in, KERF_INT incin, uint16_t* out,
    KERF_INT incout);
void KERF_NAME(cblas_sbdtobf16)(KERF_INT n, const double* in, KERF_INT incin, uint16_t* out,
    KERF_INT incout);
void KERF_NAME(cblas_sbf16tos)(KERF_INT n, const uint16_t* in, KERF_INT incin, float* out,
    KERF_INT incout);
void KERF_NAME(cblas_dbf16tod)(KERF_INT n, const uint16_t* in, KERF_INT incin, double* out,
    KERF_INT incout);
