// LU, and what is solved with it.
#include "interface/lapack/conventions.h"

namespace kerf::routines {
namespace {

KERF_PARAMETER(K1, Parameter<Index>, k1);
KERF_PARAMETER(K2, Parameter<Index>, k2);

template <class T>
Info getrf(const Context& context, M m, N n, T* a, Lda lda, Integers ipiv) {
  KERF_CHECK(m, n, holds(lda, m));
  return {kerf::getrf<T>(context, {a, m, n, lda}, pivots_in(ipiv)),
          factorization_flops<T>(1, m, n)};
}

template <class T>
Info getrs(const Context& context, TransFlag trans, N n, Nrhs nrhs, const T* a, Lda lda,
           Integers ipiv, T* b, Ldb ldb) {
  KERF_CHECK(check_trans(trans), n, nrhs, holds(lda, n), holds(ldb, n));
  kerf::getrs<T>(context, matrix_of(Layout::kColumnMajor, a, n, n, lda, trans), pivots_in(ipiv),
                 {b, n, nrhs, ldb});
  return flops<T>(2, n, n, nrhs);
}

template <class T>
KERF_INLINE Info gesv(const Context& context, N n, Nrhs nrhs, T* a, Lda lda, Integers ipiv, T* b,
                      Ldb ldb) {
  KERF_CHECK(n, nrhs, holds(lda, n), holds(ldb, n));
  const Matrix<T> lu{a, n, n, lda};
  const Index info = with_crew_for<T>(context, n, n, n / 3 + nrhs, [=, &context] {
    const Index zero = kerf::getrf(context, lu, pivots_in(ipiv));
    if (zero == 0) kerf::getrs<T>(context, lu, pivots_in(ipiv), {b, n, nrhs, ldb});
    return zero;
  });
  return {info, flops<T>(2, n, n, n / 3 + nrhs)};
}

template <class T>
Info getri(const Context& context, N n, T* a, Lda lda, Integers ipiv, T* work, Lwork lwork) {
  const Workspace<T> space = workspace(work, lwork, max(n, 1), n);
  KERF_CHECK(n, holds(lda, n), space);
  if (space.is_query()) return space.finish();
  return space.finish(kerf::getri<T>(context, {a, n, n, lda}, pivots_in(ipiv), work),
                      factorization_flops<T>(2, n, n));
}

// As in the reference, nothing is checked, and the pivot of row k1 is ipiv(k1) whatever the
// increment.
template <class T>
Outcome<> laswp(const Context& context, N n, T* a, Lda lda, K1 k1, K2 k2, Integers ipiv,
                IncX incx) {
  if (incx == 0 || n <= 0 || k2 < k1) return {};
  const Index stride = incx < 0 ? -incx : +incx;
  exchange_rows<T>(context, {a, lda, n, lda},
                   pivots_in(ipiv, stride).shifted((k1 - 1) * (1 - stride)), {k1 - 1, k2},
                   incx > 0 ? Direction::kForward : Direction::kBackward);
  return {};
}

}  // namespace

#define KERF_DEFINE(t, T)         \
  KERF_LAPACK(t##getrf, getrf<T>) \
  KERF_LAPACK(t##getrs, getrs<T>) \
  KERF_LAPACK(t##gesv, gesv<T>)   \
  KERF_LAPACK(t##getri, getri<T>) \
  KERF_FORTRAN_WEAK(t##laswp, laswp<T>)
KERF_ALL_TYPES(KERF_DEFINE)

}  // namespace kerf::routines
