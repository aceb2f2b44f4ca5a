// QR and LQ, and least squares. LQ is QR of the adjoint, so each routine is written once for both.
#include "interface/lapack/conventions.h"

namespace kerf::routines {
namespace {

enum Form { kQr, kLq };

// Those of so many reflectors of this length, on so many vectors.
template <class T>
Flops reflector_flops(Index length, Index count, Index vectors) {
  return flops<T>(2, count, vectors, 2 * length - count);
}

template <class T, Form kForm>
Info geqrf(const Context& context, M m, N n, T* a, Lda lda, T* tau, T* work, Lwork lwork) {
  const Index across = kForm == kQr ? +n : +m;
  const Workspace<T> space = workspace(work, lwork, m == 0 || n == 0 ? 1 : across, across);
  KERF_CHECK(m, n, at_least(lda, m), space);
  if (space.is_query()) return space.finish();
  (kForm == kQr ? kerf::geqrf<T> : gelqf<T>)(context, {a, m, n, lda}, tau);
  return space.finish(0, factorization_flops<T>(2, m, n));
}

template <class T, Form kForm>
Info orgqr(const Context& context, M m, N n, K k, T* a, Lda lda, const T* tau, T* work,
           Lwork lwork) {
  const Matrix<T> given{a, m, n, lda}, tall = kForm == kQr ? given : given.transposed();
  const Workspace<T> space = workspace(work, lwork, max(tall.columns, 1), tall.columns);
  KERF_CHECK(m, n);
  KERF_REQUIRE(tall.columns <= tall.rows, n, "does not suit m");
  KERF_REQUIRE(k >= 0 && k <= tall.columns, k, "is out of range");
  KERF_CHECK(at_least(lda, m), space);
  if (space.is_query()) return space.finish();
  // The transpose of LQ's Q is the conjugate of the product of its reflectors.
  kerf::orgqr<T>(context, {tall.columns_in({0, k}), tau, kIsComplex<T> && kForm == kLq}, tall);
  return space.finish(0, reflector_flops<T>(tall.rows - k / 6, k, tall.columns - k / 2));
}

template <class T, Form kForm>
Info ormqr(const Context& context, SideFlag side, TransFlag trans, M m, N n, K k, const T* a,
           Lda lda, const T* tau, T* c, Ldc ldc, T* work, Lwork lwork) {
  // The reference keeps a block's T in the workspace too.
  constexpr Index kLinesForT = 130;
  const bool left = side == Side::kLeft;
  const Matrix<T> given{c, m, n, ldc}, reflected = left ? given : given.transposed();
  const Matrix<const T> v = matrix_of(Layout::kColumnMajor, a, reflected.rows, k, lda,
                                      kForm == kQr ? Trans::kNo : Trans::kConjugate);
  const Workspace<T> space =
      workspace(work, lwork, max(reflected.columns, 1), reflected.columns + kLinesForT);
  KERF_CHECK(side, check_adjoint<T>(trans), m, n);
  KERF_REQUIRE(k >= 0 && k <= v.rows, k, "is out of range");
  KERF_CHECK(holds(lda, v), at_least(ldc, m), space);
  if (space.is_query()) return space.finish();
  const auto q = Reflectors<T>{v, tau}.adjoint(kForm == kLq).adjoint(trans != Trans::kNo);
  reflect(context, left ? q : q.adjoint().conjugate(), reflected);
  return space.finish(0, reflector_flops<T>(v.rows, k, reflected.columns));
}

template <class T>
Info gels(const Context& context, TransFlag trans, M m, N n, Nrhs nrhs, T* a, Lda lda, T* b,
          Ldb ldb, T* work, Lwork lwork) {
  const Index shorter = min(m, n), longer = max(m, n);
  const Workspace<T> space =
      workspace(work, lwork, max(1, shorter + max(shorter, nrhs)), 1 + max(shorter, nrhs));
  KERF_CHECK(check_adjoint<T>(trans), m, n, nrhs, at_least(lda, m), at_least(ldb, longer), space);
  if (space.is_query()) return space.finish();
  return space.finish(
      kerf::gels<T>(context, {a, m, n, lda}, trans != Trans::kNo, {b, longer, nrhs, ldb}, work),
      flops<T>(2, shorter, longer - shorter / 3, shorter + 2 * nrhs));
}

}  // namespace

#define KERF_DEFINE(t, T, generate, multiply) \
  KERF_LAPACK(t##geqrf, geqrf<T, kQr>)        \
  KERF_LAPACK(t##gelqf, geqrf<T, kLq>)        \
  KERF_LAPACK(t##generate##qr, orgqr<T, kQr>) \
  KERF_LAPACK(t##generate##lq, orgqr<T, kLq>) \
  KERF_LAPACK(t##multiply##qr, ormqr<T, kQr>) \
  KERF_LAPACK(t##multiply##lq, ormqr<T, kLq>) \
  KERF_LAPACK(t##gels, gels<T>)
#define KERF_DEFINE_REAL(t, T) KERF_DEFINE(t, T, org, orm)
#define KERF_DEFINE_COMPLEX(t, T) KERF_DEFINE(t, T, ung, unm)
KERF_REAL_TYPES(KERF_DEFINE_REAL)
KERF_COMPLEX_TYPES(KERF_DEFINE_COMPLEX)

}  // namespace kerf::routines
