// Condition estimates. After `work` comes `iwork`, or if complex `rwork`, and Kerf has no use for it.
#include "driver/solvers/solvers.h"
#include "interface/lapack/conventions.h"

namespace kerf {

// The first two mean the 1-norm.
enum class OperatorNorm { kLetterO = 251, kDigitOne, kInfinity };
KERF_FLAG(OperatorNorm, 251, "O1I")

namespace routines {
namespace {

KERF_PARAMETER(NormFlag, Flag<OperatorNorm>, norm);
template <class R>
KERF_PARAMETER(Anorm, Parameter<R>, anorm);

template <class R>
KERF_INLINE Fault check_norm(Anorm<R> anorm) {
  KERF_REQUIRE(!std::isless(R(anorm), R(0)), anorm, "is negative");
  return nullptr;
}

// The infinity norm is the 1-norm of the adjoint.
KERF_INLINE Trans trans_for(OperatorNorm norm) {
  return norm == OperatorNorm::kInfinity ? Trans::kConjugate : Trans::kNo;
}

// The estimate takes about five solves.
template <class T>
KERF_INLINE Flops estimate_flops(Index triangles, Index n) {
  return flops<T>(5 * triangles, n, n);
}

// As in the reference, a norm that is not finite is a bad argument of which xerbla does not hear, and
// `info` is 1 if the result is not finite.
template <class T>
Info gecon(const Context& context, NormFlag norm, N n, const T* a, Lda lda, Anorm<Real<T>> anorm,
           Real<T>* rcond, T* work, void* /*more_work*/) {
  constexpr Index kBadNorm = -5;
  KERF_CHECK(norm, n, holds(lda, n), check_norm(anorm));
  if (n != 0 && !std::isfinite(anorm.value)) {
    *rcond = std::isnan(anorm.value) ? anorm.value : 0;
    return {kBadNorm, {}};
  }
  *rcond = kerf::gecon<T>(context, matrix_of(Layout::kColumnMajor, a, n, n, lda, trans_for(norm)),
                          anorm, work);
  return {std::isfinite(*rcond) ? 0 : 1, estimate_flops<T>(2, n)};
}

template <class T>
Info pocon(const Context& context, UploFlag uplo, N n, const T* a, Lda lda, Anorm<Real<T>> anorm,
           Real<T>* rcond, T* work, void* /*more_work*/) {
  KERF_CHECK(uplo, n, holds(lda, n), check_norm(anorm));
  *rcond = kerf::pocon<T>(context, {{a, n, n, lda}, uplo}, anorm, work);
  return estimate_flops<T>(2, n);
}

template <class T>
Info trcon(const Context& context, NormFlag norm, UploFlag uplo, DiagFlag diag, N n, const T* a,
           Lda lda, Real<T>* rcond, T* work, void* /*more_work*/) {
  KERF_CHECK(norm, uplo, diag, n, holds(lda, n));
  *rcond = kerf::trcon<T>(context,
                          op(trans_for(norm), Triangle<const T>{{a, n, n, lda}, uplo, diag}), work);
  return estimate_flops<T>(1, n);
}

// Only a real routine has `iwork`, and a complex one has nothing in its place.
template <class T, bool kIsHermitian, class... Iwork>
struct OfIndefinite {
  static Info sycon(const Context& context, UploFlag uplo, N n, const T* a, Lda lda, Integers ipiv,
                    Anorm<Real<T>> anorm, Real<T>* rcond, T* work, Iwork... /*iwork*/) {
    KERF_CHECK(uplo, n, holds(lda, n), check_norm(anorm));
    *rcond = kerf::sycon<T>(context, {{{a, n, n, lda}, uplo}, kIsHermitian, pivots_in(ipiv)}, anorm,
                            work);
    return estimate_flops<T>(2, n);
  }
};

}  // namespace

#define KERF_DEFINE(t, T)         \
  KERF_LAPACK(t##gecon, gecon<T>) \
  KERF_LAPACK(t##pocon, pocon<T>) \
  KERF_LAPACK(t##trcon, trcon<T>)
#define KERF_DEFINE_REAL(t, T) KERF_LAPACK(t##sycon, OfIndefinite<T, false, void*>::sycon)
#define KERF_DEFINE_COMPLEX(t, T)                      \
  KERF_LAPACK(t##sycon, OfIndefinite<T, false>::sycon) \
  KERF_LAPACK(t##hecon, OfIndefinite<T, true>::sycon)
KERF_ALL_TYPES(KERF_DEFINE)
KERF_REAL_TYPES(KERF_DEFINE_REAL)
KERF_COMPLEX_TYPES(KERF_DEFINE_COMPLEX)

}  // namespace routines
}  // namespace kerf
