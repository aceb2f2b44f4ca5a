// What the host's LAPACK calls on its way to eigenvalues and singular values.
#include "interface/lapack/conventions.h"

namespace kerf {

enum class Storev { kColumns = 181, kRows };
KERF_FLAG(Direction, 171, "FB")
KERF_FLAG(Storev, 181, "CR")
KERF_FLAG(Plane, 191, "VTB")

namespace routines {
namespace {

KERF_PARAMETER(DirectFlag, Flag<Direction>, direct);
KERF_PARAMETER(StorevFlag, Flag<Storev>, storev);
KERF_PARAMETER(PivotFlag, Flag<Plane>, pivot);
KERF_PARAMETER(Ldv, LeadingDimension, ldv);
KERF_PARAMETER(Ldt, LeadingDimension, ldt);
KERF_PARAMETER(Ldwork, WorkLength, ldwork);

template <class T>
Info sytrd(const Context& context, UploFlag uplo, N n, T* a, Lda lda, Real<T>* d, Real<T>* e,
           T* tau, T* work, Lwork lwork) {
  const Workspace<T> space = workspace(work, lwork, 1, n);
  KERF_CHECK(uplo, n, holds(lda, n), space);
  if (space.is_query()) return space.finish();
  kerf::sytrd<T>(context, {{a, n, n, lda}, uplo}, d, e, tau);
  return space.finish(0, factorization_flops<T>(2, n, n));
}

template <class T>
Info gebrd(const Context& context, M m, N n, T* a, Lda lda, Real<T>* d, Real<T>* e, T* tauq,
           T* taup, T* work, Lwork lwork) {
  const Workspace<T> space = workspace(work, lwork, m == 0 || n == 0 ? 1 : max(m, n), m + n);
  KERF_CHECK(m, n, holds(lda, m), space);
  if (space.is_query()) return space.finish();
  kerf::gebrd<T>(context, {a, m, n, lda}, d, e, tauq, taup, work);
  return space.finish(0, factorization_flops<T>(4, m, n));
}

// As in the reference, nothing is checked.
template <class T>
Outcome<> larfb(const Context& context, SideFlag side, TransFlag trans, DirectFlag direct,
                StorevFlag storev, M m, N n, K k, const T* v, Ldv ldv, const T* t, Ldt ldt, T* c,
                Ldc ldc, T* work, Ldwork ldwork) {
  if (m <= 0 || n <= 0 || k <= 0 || !is_valid<Side>(side) || !is_valid<Storev>(storev)) return {};
  const bool left = side == Side::kLeft, forward = direct == Direction::kForward;
  const Matrix<T> given{c, m, n, ldc}, reflected = left ? given : given.transposed();
  const Index length = reflected.rows, cut = forward ? +k : length - k;
  const Matrix<const T> vectors =
      matrix_of(Layout::kColumnMajor, v, length, k, ldv,
                storev == Storev::kRows ? Trans::kConjugate : Trans::kNo);
  const Matrix<const T> top = vectors.rows_in({0, cut}), bottom = vectors.rows_in({cut, length});
  const Triangle<const T> factor{{t, k, k, ldt}, forward ? Uplo::kUpper : Uplo::kLower};
  BlockReflector<T> h{(forward ? lower(top) : upper(bottom)).with_unit_diagonal(),
                      forward ? bottom : top,
                      (trans == Trans::kNo) == left ? factor : factor.adjoint()};
  if (!left) h = h.conjugate();
  if (k <= reflectors_in_a_block<T>(context)) {
    reflect(context, h, reflected);
  } else {
    const Matrix<T> w = Matrix<T>{work, reflected.columns, k, ldwork}.transposed();
    with_crew_for<T>(context, m, n, 2 * k, [&] { reflect(context, h, reflected, w, w.columns); });
  }
  return flops<T>(4, m, n, k);
}

template <class T>
Outcome<> lasr(const Context& context, SideFlag side, PivotFlag pivot, DirectFlag direct, M m, N n,
               const Real<T>* c, const Real<T>* s, T* a, Lda lda) {
  KERF_CHECK(side, pivot, direct, m, n, holds(lda, m));
  const Matrix<T> given{a, m, n, lda};
  kerf::lasr(context, pivot, direct, c, s, side == Side::kLeft ? given : given.transposed());
  return flops<Real<T>>(6 * kParts<T>, m, n);
}

}  // namespace

#define KERF_DEFINE(t, T, kind)         \
  KERF_LAPACK(t##kind##trd, sytrd<T>)   \
  KERF_LAPACK(t##gebrd, gebrd<T>)       \
  KERF_FORTRAN_WEAK(t##larfb, larfb<T>) \
  KERF_FORTRAN_WEAK(t##lasr, lasr<T>)
#define KERF_DEFINE_REAL(t, T) KERF_DEFINE(t, T, sy)
#define KERF_DEFINE_COMPLEX(t, T) KERF_DEFINE(t, T, he)
KERF_REAL_TYPES(KERF_DEFINE_REAL)
KERF_COMPLEX_TYPES(KERF_DEFINE_COMPLEX)

}  // namespace routines
}  // namespace kerf
