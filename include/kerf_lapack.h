/* The routines of LAPACK that Kerf provides, with the reference's Fortran arguments and meaning.
 *
 * Each comes in s, d, c and z: dgetrf_ takes int, and dgetrf_64_ takes int64_t. Everything goes by
 * address, and a flag is one letter, with no hidden length. Matrices are column-major, and rows and
 * pivots count from 1. Complex arrays are pairs of real numbers, and a prime is their conjugate
 * transpose. info is 0, or minus the position of a bad argument, or as told below. An lwork of -1
 * only puts a good lwork in work[0].
 *
 * It goes with netlib's lapack.h and lapacke.h, in either order. dgetrs_ is then as it is declared
 * here, and LAPACK_dgetrs as it is there. */
#ifndef KERF_LAPACK_H
#define KERF_LAPACK_H

#include <stdint.h>

#include "kerf/lapack_names.h"

#ifdef __cplusplus
extern "C" {
#endif

/* clang-format off */
/* Only a complex routine has the parameters in RWORK, and only a real one those in IWORK. */
#define KERF_LAPACK_OMIT(...)
#define KERF_LAPACK_KEEP(...) __VA_ARGS__,
#define KERF_LAPACK_REAL(x, orthogonal, T, Int, end)                                               \
  KERF_LAPACK_ROUTINES(x, orthogonal, sy, T, T, KERF_LAPACK_OMIT, KERF_LAPACK_KEEP, Int, end)      \
  KERF_LAPACK_INDEFINITE(x##sy, T, T, KERF_LAPACK_KEEP, Int, end)
#define KERF_LAPACK_COMPLEX(x, unitary, Real, Int, end)                                            \
  KERF_LAPACK_ROUTINES(x, unitary, he, void, Real, KERF_LAPACK_KEEP, KERF_LAPACK_OMIT, Int, end)   \
  KERF_LAPACK_INDEFINITE(x##sy, void, Real, KERF_LAPACK_OMIT, Int, end)                            \
  KERF_LAPACK_INDEFINITE(x##he, void, Real, KERF_LAPACK_OMIT, Int, end)

#define KERF_LAPACK_INDEFINITE(xsy, T, Real, IWORK, Int, end)                                      \
  /* sytrf, sytrs, sysv and sytri, and if complex also the same with he: A = L D L' or U D U',     \
   * where D has blocks of order 1 and 2, and solutions and the inverse from it. With sy, the      \
   * prime does not conjugate. info is the first zero pivot that was met. */                       \
  void xsy##trf##end(const char* uplo, const Int* n, T* a, const Int* lda, Int* ipiv, T* work,     \
      const Int* lwork, Int* info);                                                                \
  void xsy##trs##end(const char* uplo, const Int* n, const Int* nrhs, const T* a,                  \
      const Int* lda, const Int* ipiv, T* b, const Int* ldb, Int* info);                           \
  void xsy##sv##end(const char* uplo, const Int* n, const Int* nrhs, T* a, const Int* lda,         \
      Int* ipiv, T* b, const Int* ldb, T* work, const Int* lwork, Int* info);                      \
  void xsy##tri##end(const char* uplo, const Int* n, T* a, const Int* lda, const Int* ipiv,        \
      T* work, Int* info);                                                                         \
                                                                                                   \
  /* sycon or hecon: the same as pocon, from these factors. */                                     \
  void xsy##con##end(const char* uplo, const Int* n, const T* a, const Int* lda, const Int* ipiv,  \
      const Real* anorm, Real* rcond, T* work, IWORK(Int* iwork) Int* info);

#define KERF_LAPACK_ROUTINES(x, orthogonal, symmetric, T, Real, RWORK, IWORK, Int, end)            \
  /* A = P L U, and solutions and the inverse from it. info is the first zero pivot. */            \
  void x##getrf##end(const Int* m, const Int* n, T* a, const Int* lda, Int* ipiv, Int* info);      \
  void x##getrs##end(const char* trans, const Int* n, const Int* nrhs, const T* a,                 \
      const Int* lda, const Int* ipiv, T* b, const Int* ldb, Int* info);                           \
  void x##gesv##end(const Int* n, const Int* nrhs, T* a, const Int* lda, Int* ipiv, T* b,          \
      const Int* ldb, Int* info);                                                                  \
  void x##getri##end(const Int* n, T* a, const Int* lda, const Int* ipiv, T* work,                 \
      const Int* lwork, Int* info);                                                                \
                                                                                                   \
  /* Exchanges each of rows k1 to k2 with its pivot row: last first, if incx is negative. */       \
  void x##laswp##end(const Int* n, T* a, const Int* lda, const Int* k1, const Int* k2,             \
      const Int* ipiv, const Int* incx);                                                           \
                                                                                                   \
  /* A = L L' or U' U, and solutions and the inverse from it. info is the order of the first       \
   * minor that is not positive. */                                                                \
  void x##potrf##end(const char* uplo, const Int* n, T* a, const Int* lda, Int* info);             \
  void x##potrs##end(const char* uplo, const Int* n, const Int* nrhs, const T* a,                  \
      const Int* lda, T* b, const Int* ldb, Int* info);                                            \
  void x##posv##end(const char* uplo, const Int* n, const Int* nrhs, T* a, const Int* lda,         \
      T* b, const Int* ldb, Int* info);                                                            \
  void x##potri##end(const char* uplo, const Int* n, T* a, const Int* lda, Int* info);             \
                                                                                                   \
  /* A triangle's inverse, solutions with it, and L' L or U U'. info is the first zero pivot. */   \
  void x##trtri##end(const char* uplo, const char* diag, const Int* n, T* a, const Int* lda,       \
      Int* info);                                                                                  \
  void x##trtrs##end(const char* uplo, const char* trans, const char* diag, const Int* n,          \
      const Int* nrhs, const T* a, const Int* lda, T* b, const Int* ldb, Int* info);               \
  void x##lauum##end(const char* uplo, const Int* n, T* a, const Int* lda, Int* info);             \
                                                                                                   \
  /* Estimates the reciprocal of the condition number in the 1-norm (1 or O) or the infinity norm  \
   * (I): from getrf's or potrf's factors and that norm of A, or of a triangle. */                 \
  void x##gecon##end(const char* norm, const Int* n, const T* a, const Int* lda,                   \
      const Real* anorm, Real* rcond, T* work, RWORK(Real* rwork) IWORK(Int* iwork) Int* info);    \
  void x##pocon##end(const char* uplo, const Int* n, const T* a, const Int* lda,                   \
      const Real* anorm, Real* rcond, T* work, RWORK(Real* rwork) IWORK(Int* iwork) Int* info);    \
  void x##trcon##end(const char* norm, const char* uplo, const char* diag, const Int* n,           \
      const T* a, const Int* lda, Real* rcond, T* work, RWORK(Real* rwork) IWORK(Int* iwork)       \
      Int* info);                                                                                  \
                                                                                                   \
  /* A = Q R and A = L Q, with Q as Householder reflectors. */                                     \
  void x##geqrf##end(const Int* m, const Int* n, T* a, const Int* lda, T* tau, T* work,            \
      const Int* lwork, Int* info);                                                                \
  void x##gelqf##end(const Int* m, const Int* n, T* a, const Int* lda, T* tau, T* work,            \
      const Int* lwork, Int* info);                                                                \
                                                                                                   \
  /* A P = Q R. Columns whose jpvt is not 0 go first. Then column j of A P is A's jpvt[j]. */      \
  void x##geqp3##end(const Int* m, const Int* n, T* a, const Int* lda, Int* jpvt, T* tau,          \
      T* work, const Int* lwork, RWORK(Real* rwork) Int* info);                                    \
                                                                                                   \
  /* orgqr and orglq, or ungqr and unglq: Q itself, from k reflectors. */                          \
  void orthogonal##gqr##end(const Int* m, const Int* n, const Int* k, T* a, const Int* lda,        \
      const T* tau, T* work, const Int* lwork, Int* info);                                         \
  void orthogonal##glq##end(const Int* m, const Int* n, const Int* k, T* a, const Int* lda,        \
      const T* tau, T* work, const Int* lwork, Int* info);                                         \
                                                                                                   \
  /* ormqr and ormlq, or unmqr and unmlq: C = op(Q) C or C op(Q). */                               \
  void orthogonal##mqr##end(const char* side, const char* trans, const Int* m, const Int* n,       \
      const Int* k, const T* a, const Int* lda, const T* tau, T* c, const Int* ldc, T* work,       \
      const Int* lwork, Int* info);                                                                \
  void orthogonal##mlq##end(const char* side, const char* trans, const Int* m, const Int* n,       \
      const Int* k, const T* a, const Int* lda, const T* tau, T* c, const Int* ldc, T* work,       \
      const Int* lwork, Int* info);                                                                \
                                                                                                   \
  /* Least squares, or the least solution. info is the first zero pivot of R or L. */              \
  void x##gels##end(const char* trans, const Int* m, const Int* n, const Int* nrhs, T* a,          \
      const Int* lda, T* b, const Int* ldb, T* work, const Int* lwork, Int* info);                 \
                                                                                                   \
  /* Least squares of least norm, by geqp3. rank is the order of the largest leading part of R     \
   * whose estimated condition number is within 1 / rcond. */                                      \
  void x##gelsy##end(const Int* m, const Int* n, const Int* nrhs, T* a, const Int* lda, T* b,      \
      const Int* ldb, Int* jpvt, const Real* rcond, Int* rank, T* work, const Int* lwork,          \
      RWORK(Real* rwork) Int* info);                                                               \
                                                                                                   \
  /* syev and syevd, or heev and heevd: all eigenvalues, ascending, and with jobz V their vectors in\
   * place of A. If A holds a NaN or an Inf, so do the results, and info may be above 0. */        \
  void x##symmetric##ev##end(const char* jobz, const char* uplo, const Int* n, T* a,               \
      const Int* lda, Real* w, T* work, const Int* lwork, RWORK(Real* rwork) Int* info);           \
  void x##symmetric##evd##end(const char* jobz, const char* uplo, const Int* n, T* a,              \
      const Int* lda, Real* w, T* work, const Int* lwork, RWORK(Real* rwork, const Int* lrwork)    \
      Int* iwork, const Int* liwork, Int* info);                                                   \
                                                                                                   \
  /* syevr or heevr: all of them (A), those in (vl, vu] (V), or numbers il to iu (I). */           \
  void x##symmetric##evr##end(const char* jobz, const char* range, const char* uplo, const Int* n, \
      T* a, const Int* lda, const Real* vl, const Real* vu, const Int* il, const Int* iu,          \
      const Real* abstol, Int* m, Real* w, T* z, const Int* ldz, Int* isuppz, T* work,             \
      const Int* lwork, RWORK(Real* rwork, const Int* lrwork) Int* iwork, const Int* liwork,       \
      Int* info);                                                                                  \
                                                                                                   \
  /* sygvd or hegvd: A x = w B x, A B x = w x or B A x = w x, for itype 1, 2 or 3. info is n plus  \
   * the order of B's first minor that is not positive. */                                         \
  void x##symmetric##gvd##end(const Int* itype, const char* jobz, const char* uplo, const Int* n,  \
      T* a, const Int* lda, T* b, const Int* ldb, Real* w, T* work, const Int* lwork,              \
      RWORK(Real* rwork, const Int* lrwork) Int* iwork, const Int* liwork, Int* info);             \
                                                                                                   \
  /* A = U S VT. A job asks for all vectors (A), as many as there are values (S), those in place   \
   * of A (O), or none (N). */                                                                     \
  void x##gesvd##end(const char* jobu, const char* jobvt, const Int* m, const Int* n, T* a,        \
      const Int* lda, Real* s, T* u, const Int* ldu, T* vt, const Int* ldvt, T* work,              \
      const Int* lwork, RWORK(Real* rwork) Int* info);                                             \
  void x##gesdd##end(const char* jobz, const Int* m, const Int* n, T* a, const Int* lda, Real* s,  \
      T* u, const Int* ldu, T* vt, const Int* ldvt, T* work, const Int* lwork,                     \
      RWORK(Real* rwork) Int* iwork, Int* info);                                                   \
                                                                                                   \
  /* Least squares of least norm, where values up to rcond times the largest count as 0. */        \
  void x##gelsd##end(const Int* m, const Int* n, const Int* nrhs, T* a, const Int* lda, T* b,      \
      const Int* ldb, Real* s, const Real* rcond, Int* rank, T* work, const Int* lwork,            \
      RWORK(Real* rwork) Int* iwork, Int* info);                                                   \
                                                                                                   \
  /* sytrd or hetrd: Q' A Q is tridiagonal. gebrd: Q' A P is bidiagonal. */                        \
  void x##symmetric##trd##end(const char* uplo, const Int* n, T* a, const Int* lda, Real* d,       \
      Real* e, T* tau, T* work, const Int* lwork, Int* info);                                      \
  void x##gebrd##end(const Int* m, const Int* n, T* a, const Int* lda, Real* d, Real* e,           \
      T* tauq, T* taup, T* work, const Int* lwork, Int* info);                                     \
                                                                                                   \
  /* ormbr or unmbr: the same as ormqr, with gebrd's Q or P. */                                    \
  void orthogonal##mbr##end(const char* vect, const char* side, const char* trans, const Int* m,   \
      const Int* n, const Int* k, const T* a, const Int* lda, const T* tau, T* c, const Int* ldc,  \
      T* work, const Int* lwork, Int* info);                                                       \
                                                                                                   \
  /* lange, and lansy or lanhe: the largest modulus (M), the largest sum of those in a column      \
   * (1 or O) or a row (I), or the Frobenius norm (F or E). work is for the sums of rows. */       \
  Real x##lange##end(const char* norm, const Int* m, const Int* n, const T* a, const Int* lda,     \
      Real* work);                                                                                 \
  Real x##lan##symmetric##end(const char* norm, const char* uplo, const Int* n, const T* a,        \
      const Int* lda, Real* work);                                                                 \
                                                                                                   \
  /* Applies the block reflector I - V T V' to C, and a sequence of plane rotations to A. */       \
  void x##larfb##end(const char* side, const char* trans, const char* direct,                      \
      const char* storev, const Int* m, const Int* n, const Int* k, const T* v, const Int* ldv,    \
      const T* t, const Int* ldt, T* c, const Int* ldc, T* work, const Int* ldwork);               \
  void x##lasr##end(const char* side, const char* pivot, const char* direct, const Int* m,         \
      const Int* n, const Real* c, const Real* s, T* a, const Int* lda);

KERF_LAPACK_REAL(s, sor, float, int, _)
KERF_LAPACK_REAL(d, dor, double, int, _)
KERF_LAPACK_COMPLEX(c, cun, float, int, _)
KERF_LAPACK_COMPLEX(z, zun, double, int, _)
KERF_LAPACK_REAL(s, sor, float, int64_t, _64_)
KERF_LAPACK_REAL(d, dor, double, int64_t, _64_)
KERF_LAPACK_COMPLEX(c, cun, float, int64_t, _64_)
KERF_LAPACK_COMPLEX(z, zun, double, int64_t, _64_)
#undef KERF_LAPACK_ROUTINES
#undef KERF_LAPACK_INDEFINITE
#undef KERF_LAPACK_REAL
#undef KERF_LAPACK_COMPLEX
#undef KERF_LAPACK_OMIT
#undef KERF_LAPACK_KEEP
/* clang-format on */

#ifdef __cplusplus
}
#endif

#endif /* KERF_LAPACK_H */
