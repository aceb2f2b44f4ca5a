// Cholesky's factorization, what is solved with it, and triangles.
#include "driver/level3/triangular.h"
#include "interface/lapack/conventions.h"

namespace kerf::routines {
namespace {

template <class T>
Info potrf(const Context& context, UploFlag uplo, N n, T* a, Lda lda) {
  KERF_CHECK(uplo, n, holds(lda, n));
  return {kerf::potrf<T>(context, {{a, n, n, lda}, uplo}), flops<T>(n, n, n / 3)};
}

template <class T>
Info potrs(const Context& context, UploFlag uplo, N n, Nrhs nrhs, const T* a, Lda lda, T* b,
           Ldb ldb) {
  KERF_CHECK(uplo, n, nrhs, holds(lda, n), holds(ldb, n));
  kerf::potrs<T>(context, {{a, n, n, lda}, uplo}, {b, n, nrhs, ldb});
  return flops<T>(2, n, n, nrhs);
}

template <class T>
Info posv(const Context& context, UploFlag uplo, N n, Nrhs nrhs, T* a, Lda lda, T* b, Ldb ldb) {
  KERF_CHECK(uplo, n, nrhs, holds(lda, n), holds(ldb, n));
  const Triangle<T> factor{{a, n, n, lda}, uplo};
  const Index info = with_crew_for<T>(context, n, n, n / 6 + nrhs, [=, &context] {
    const Index bad = kerf::potrf(context, factor);
    if (bad == 0) kerf::potrs<T>(context, factor, {b, n, nrhs, ldb});
    return bad;
  });
  return {info, flops<T>(2, n, n, n / 6 + nrhs)};
}

template <class T>
Info potri(const Context& context, UploFlag uplo, N n, T* a, Lda lda) {
  KERF_CHECK(uplo, n, holds(lda, n));
  return {kerf::potri<T>(context, {{a, n, n, lda}, uplo}), flops<T>(2, n, n, n / 3)};
}

template <class T>
Info trtri(const Context& context, UploFlag uplo, DiagFlag diag, N n, T* a, Lda lda) {
  KERF_CHECK(uplo, diag, n, holds(lda, n));
  return {kerf::trtri<T>(context, {{a, n, n, lda}, uplo, diag}), flops<T>(n, n, n / 3)};
}

template <class T>
Info trtrs(const Context& context, UploFlag uplo, TransFlag trans, DiagFlag diag, N n, Nrhs nrhs,
           const T* a, Lda lda, T* b, Ldb ldb) {
  KERF_CHECK(uplo, check_trans(trans), diag, n, nrhs, holds(lda, n), holds(ldb, n));
  const Triangle<const T> triangle{{a, n, n, lda}, uplo, diag};
  const Index info = first_zero_on_diagonal(triangle);
  if (info == 0) trsm(context, op(trans, triangle), Matrix<T>{b, n, nrhs, ldb});
  return {info, flops<T>(n, n, nrhs)};
}

template <class T>
Info lauum(const Context& context, UploFlag uplo, N n, T* a, Lda lda) {
  KERF_CHECK(uplo, n, holds(lda, n));
  kerf::lauum<T>(context, {{a, n, n, lda}, uplo});
  return flops<T>(n, n, n / 3);
}

}  // namespace

#define KERF_DEFINE(t, T)         \
  KERF_LAPACK(t##potrf, potrf<T>) \
  KERF_LAPACK(t##potrs, potrs<T>) \
  KERF_LAPACK(t##posv, posv<T>)   \
  KERF_LAPACK(t##potri, potri<T>) \
  KERF_LAPACK(t##trtri, trtri<T>) \
  KERF_LAPACK(t##trtrs, trtrs<T>) \
  KERF_LAPACK(t##lauum, lauum<T>)
KERF_ALL_TYPES(KERF_DEFINE)

}  // namespace kerf::routines
