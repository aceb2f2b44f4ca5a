// Symmetric and Hermitian matrices that need not be definite.
#include "driver/solvers/solvers.h"
#include "interface/lapack/conventions.h"

namespace kerf::routines {
namespace {

enum Kind : bool { kSymmetric, kHermitian };

template <class T, Kind kKind>
Info sytrf(const Context& context, UploFlag uplo, N n, T* a, Lda lda, Integers ipiv, T* work,
           Lwork lwork) {
  const Workspace<T> space = workspace(work, lwork, 1, n);
  KERF_CHECK(uplo, n, holds(lda, n), space);
  if (space.is_query()) return space.finish();
  return space.finish(kerf::sytrf<T>(context, {{{a, n, n, lda}, uplo}, kKind, pivots_in(ipiv)}),
                      flops<T>(n, n, n / 3));
}

template <class T, Kind kKind>
Info sytrs(const Context& context, UploFlag uplo, N n, Nrhs nrhs, const T* a, Lda lda,
           Integers ipiv, T* b, Ldb ldb) {
  KERF_CHECK(uplo, n, nrhs, holds(lda, n), holds(ldb, n));
  kerf::sytrs<T>(context, {{{a, n, n, lda}, uplo}, kKind, pivots_in(ipiv)}, {b, n, nrhs, ldb});
  return flops<T>(2, n, n, nrhs);
}

template <class T, Kind kKind>
Info sysv(const Context& context, UploFlag uplo, N n, Nrhs nrhs, T* a, Lda lda, Integers ipiv, T* b,
          Ldb ldb, T* work, Lwork lwork) {
  const Workspace<T> space = workspace(work, lwork, 1, n);
  KERF_CHECK(uplo, n, nrhs, holds(lda, n), holds(ldb, n), space);
  if (space.is_query()) return space.finish();
  return space.finish(
      kerf::sysv<T>(context, {{{a, n, n, lda}, uplo}, kKind, pivots_in(ipiv)}, {b, n, nrhs, ldb}),
      flops<T>(2, n, n, n / 6 + nrhs));
}

template <class T, Kind kKind>
Info sytri(const Context& context, UploFlag uplo, N n, T* a, Lda lda, Integers ipiv, T* work) {
  KERF_CHECK(uplo, n, holds(lda, n));
  return {kerf::sytri<T>(context, {{{a, n, n, lda}, uplo}, kKind, pivots_in(ipiv)}, work),
          flops<T>(2, n, n, n / 3)};
}

}  // namespace

#define KERF_DEFINE(name, T, kind)       \
  KERF_LAPACK(name##trf, sytrf<T, kind>) \
  KERF_LAPACK(name##trs, sytrs<T, kind>) \
  KERF_LAPACK(name##sv, sysv<T, kind>)   \
  KERF_LAPACK(name##tri, sytri<T, kind>)
#define KERF_DEFINE_SYMMETRIC(t, T) KERF_DEFINE(t##sy, T, kSymmetric)
#define KERF_DEFINE_HERMITIAN(t, T) KERF_DEFINE(t##he, T, kHermitian)
KERF_ALL_TYPES(KERF_DEFINE_SYMMETRIC)
KERF_COMPLEX_TYPES(KERF_DEFINE_HERMITIAN)

}  // namespace kerf::routines
