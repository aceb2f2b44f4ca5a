// QR and LQ, and least squares. LQ is QR of the adjoint, so each routine is written once for both.
#include "interface/lapack/conventions.h"

namespace kerf {
enum class Vect { kQ = 211, kP };
KERF_FLAG(Vect, 211, "QP")
}  // namespace kerf

namespace kerf::routines {
namespace {

KERF_PARAMETER(VectFlag, Flag<Vect>, vect);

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
  KERF_CHECK(m, n, holds(lda, m), space);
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
  KERF_CHECK(holds(lda, m), space);
  if (space.is_query()) return space.finish();
  // The transpose of LQ's Q is the conjugate of the product of its reflectors.
  kerf::orgqr<T>(context, {tall.columns_in({0, k}), tau, kIsComplex<T> && kForm == kLq}, tall);
  return space.finish(0, reflector_flops<T>(tall.rows - k / 6, k, tall.columns - k / 2));
}

// The C of a routine that applies reflectors, turned so that they act from its left.
template <class T>
struct Reflected {
  KERF_INLINE Reflected(Side side, const Matrix<T>& given)
      : is_left(side == Side::kLeft), matrix(is_left ? given : given.transposed()) {}

  // The reference keeps a block's T in the workspace too.
  KERF_INLINE Workspace<T> space(T* work, Lwork lwork) const {
    constexpr Index kLinesForT = 130;
    return workspace(work, lwork, max(matrix.columns, 1), matrix.columns + kLinesForT);
  }
  // So many vectors, which lie in the columns or the rows of A.
  KERF_INLINE Matrix<const T> vectors(Form form, const T* a, Index count, Index lda) const {
    return matrix_of(Layout::kColumnMajor, a, matrix.rows, count, lda,
                     form == kQr ? Trans::kNo : Trans::kConjugate);
  }
  // Q acts on the last rows.
  KERF_INLINE Flops apply(const Context& context, const Reflectors<T>& q) const {
    reflect(context, is_left ? q : q.adjoint().conjugate(),
            matrix.rows_in({matrix.rows - q.v.rows, matrix.rows}));
    return reflector_flops<T>(q.v.rows, q.count(), matrix.columns);
  }

  bool is_left;
  Matrix<T> matrix;
};

template <class T, Form kForm>
Info ormqr(const Context& context, SideFlag side, TransFlag trans, M m, N n, K k, const T* a,
           Lda lda, const T* tau, T* c, Ldc ldc, T* work, Lwork lwork) {
  const Reflected<T> target(side, {c, m, n, ldc});
  const Matrix<const T> v = target.vectors(kForm, a, k, lda);
  const Workspace<T> space = target.space(work, lwork);
  KERF_CHECK(side, check_adjoint<T>(trans), m, n);
  KERF_REQUIRE(k >= 0 && k <= v.rows, k, "is out of range");
  KERF_CHECK(holds(lda, stored_length(v)), holds(ldc, m), space);
  if (space.is_query()) return space.finish();
  const auto q = Reflectors<T>{v, tau}.adjoint(kForm == kLq).adjoint(trans != Trans::kNo);
  return space.finish(0, target.apply(context, q));
}

// For gebrd's Q or P, where k is the other dimension of the matrix that it reduced. The reflectors
// that made the second diagonal begin one place further on.
template <class T>
Info ormbr(const Context& context, VectFlag vect, SideFlag side, TransFlag trans, M m, N n, K k,
           const T* a, Lda lda, const T* tau, T* c, Ldc ldc, T* work, Lwork lwork) {
  const Reflected<T> target(side, {c, m, n, ldc});
  const Index order = target.matrix.rows;
  const Matrix<const T> all = target.vectors(vect == Vect::kQ ? kQr : kLq, a, min(order, k), lda);
  const Workspace<T> space = target.space(work, lwork);
  KERF_CHECK(vect, side, check_adjoint<T>(trans), m, n, k, holds(lda, stored_length(all)),
             holds(ldc, m), space);
  if (space.is_query() || order == 0) return space.finish();
  const bool is_shifted = vect == Vect::kQ ? order < k : order <= k;
  const Reflectors<T> q{is_shifted ? all.block({1, order}, {0, order - 1}) : all, tau};
  return space.finish(0, target.apply(context, q.adjoint(trans != Trans::kNo)));
}

template <class T>
Info gels(const Context& context, TransFlag trans, M m, N n, Nrhs nrhs, T* a, Lda lda, T* b,
          Ldb ldb, T* work, Lwork lwork) {
  const Index shorter = min(m, n), longer = max(m, n);
  const Workspace<T> space =
      workspace(work, lwork, max(1, shorter + max(shorter, nrhs)), 1 + max(shorter, nrhs));
  KERF_CHECK(check_adjoint<T>(trans), m, n, nrhs, holds(lda, m), holds(ldb, longer), space);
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
  KERF_LAPACK(t##multiply##br, ormbr<T>)      \
  KERF_LAPACK(t##gels, gels<T>)
#define KERF_DEFINE_REAL(t, T) KERF_DEFINE(t, T, org, orm)
#define KERF_DEFINE_COMPLEX(t, T) KERF_DEFINE(t, T, ung, unm)
KERF_REAL_TYPES(KERF_DEFINE_REAL)
KERF_COMPLEX_TYPES(KERF_DEFINE_COMPLEX)

}  // namespace kerf::routines
