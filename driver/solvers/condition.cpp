// Condition numbers, from Higham's estimate (1988) of the norm of the inverse. It takes the reference's
// steps, and so gives its figure. The reference guards each step of its solves against overflow, and
// gives 0 if the inverse is out of range. These solves are plain, and an overflow in them gives the same.
#include <utility>

#include "driver/blas.h"
#include "driver/lapack/modulus.h"
#include "driver/runtime/float_modes.h"
#include "driver/solvers/solvers.h"

namespace kerf {
namespace {

// x = inverse(A) * x, or with the adjoint.
enum class Of { kMatrix, kAdjoint };
using Solve = Callback<Of>;

template <class T>
class Estimator {
 public:
  using R = Real<T>;

  // Only a real matrix needs `signs`.
  Estimator(const Context& context, Vector<T> x, T* signs, const Solve& solve)
      : context_(context), x_(x), signs_(signs), solve_(solve) {}

  // The norm of the inverse. It is not finite if a solve was not.
  R estimate() const {
    const Index n = x_.size;
    fill(1 / R(n));
    R best = solve_and_sum();
    if (n == 1) return best;
    constexpr int kMostTurns = 4;
    take_signs();
    for (Index turn = 0, last = -1; turn < kMostTurns && std::isfinite(best); ++turn) {
      solve_(Of::kAdjoint);
      const Index column = largest();
      if (!std::isfinite(modulus(x_[column]))) return modulus(x_[column]);
      if (turn != 0 && (kIsComplex<T> ? modulus(x_[last]) : real(x_[last])) == modulus(x_[column]))
        break;
      last = column;
      fill(0);
      x_[column] = 1;
      const R before = std::exchange(best, solve_and_sum());
      if (best <= before || !take_signs()) break;
    }
    // This vector catches the matrices that mislead the search.
    for (Index i = 0; i < n; ++i) x_[i] = R(i % 2 == 0 ? 1 : -1) * (1 + R(i) / R(n - 1));
    return larger(best, 2 * (solve_and_sum() / R(3 * n)));
  }

 private:
  [[gnu::noinline]] void fill(R value) const {
    for (Index i = 0; i < x_.size; ++i) x_[i] = value;
  }

  [[gnu::noinline]] R solve_and_sum() const {
    solve_(Of::kMatrix);
    return lange<T>(context_, Norm::kOne, {x_.data, x_.size, 1, x_.size}, nullptr);
  }

  Index largest() const {
    if constexpr (!kIsComplex<T>) return iamax<T>(context_, x_);
    Index found = 0;
    R most = modulus(x_[0]);
    for (Index i = 1; i < x_.size; ++i)
      if (magnitude(x_[i]) > most && modulus(x_[i]) > most) most = modulus(x_[found = i]);
    return found;
  }

  // Returns whether they are new.
  [[gnu::noinline]] bool take_signs() const {
    bool changed = kIsComplex<T>;
    for (Index i = 0; i < x_.size; ++i) {
      x_[i] = direction_of(x_[i]);
      if constexpr (!kIsComplex<T>) changed |= std::exchange(signs_[i], x_[i]) != x_[i];
    }
    return changed;
  }

  const Context& context_;
  Vector<T> x_;
  T* signs_;
  const Solve& solve_;
};

// For a matrix of this norm, whose factors are not singular. `solve` works on the start of `work`.
// The result is NaN if a solve gave one.
template <class T>
[[gnu::noinline]] Real<T> reciprocal_condition(const Context& context, Index n, Real<T> norm,
                                               T* work, const Solve& solve) {
  using R = Real<T>;
  if (norm == 0 || std::isnan(norm)) return norm;
  if (!kIsComplex<T>) scale_by_beta(context, 0, Vector<T>{work + n, n});
  // An overflow on the way is no concern of the caller's, and must not trap.
  FloatModes modes;
  modes.capture();
  if (modes.traps()) modes.adopt();
  const R estimate = with_crew(n * n * kBytes<T> / kBytesPerCycle, [&] {
    return Estimator<T>(context, {work, n}, work + n, solve).estimate();
  });
  const bool is_finite = std::isfinite(estimate);
  if (modes.traps() || !is_finite) modes.restore();
  if (!is_finite) return std::isnan(estimate) ? estimate : 0;
  return estimate == 0 ? 0 : 1 / estimate / norm;
}

// Whether a NaN from the solves is the triangle's own, and not from an overflow.
template <class T>
bool holds_nan(const Context& context, const Triangle<const T>& a) {
  return std::isnan(
      lantr<T>(context, Norm::kLargest, a.matrix.by_columns() ? a : a.transposed(), nullptr));
}

// The reference gives up at one on the diagonal, as at an overflow.
template <class T>
bool has_nan_beside_diagonal(const Context& context, const Triangle<const T>& a) {
  for (Index j = 0; a.diag == Diag::kNonUnit && j < a.order(); ++j)
    if (std::isnan(magnitude(a.matrix(j, j)))) return false;
  return holds_nan(context, a);
}

// A = L * U
template <class T>
Real<T> of_two_triangles(const Context& context, const Triangle<const T>& l,
                         const Triangle<const T>& u, Real<T> norm, T* work) {
  if (l.order() == 0) return 1;
  if (first_zero_on_diagonal(l.diag == Diag::kUnit ? u : l) != 0) return 0;
  const BandMatrix<const T> turns[2][2] = {{l, u}, {u.adjoint(), l.adjoint()}};
  const Real<T> rcond = reciprocal_condition<T>(context, l.order(), norm, work, [&](Of of) {
    for (const BandMatrix<const T>& triangle : turns[of == Of::kAdjoint])
      trxv_in_blocks<T>(context, Operation::kSolve, triangle, {work, 1});
  });
  if (!std::isnan(rcond) || std::isnan(norm)) return rcond;
  return has_nan_beside_diagonal(context, l) || has_nan_beside_diagonal(context, u) ? rcond : 0;
}

}  // namespace

template <class T>
Real<T> gecon(const Context& context, const Matrix<const T>& lu, Real<T> norm, T* work) {
  const Triangle<const T> l = lower(lu), u = upper(lu);
  // Transposed, the factors trade places.
  return of_two_triangles(context, lu.by_columns() ? l.with_unit_diagonal() : l,
                          lu.by_columns() ? u : u.with_unit_diagonal(), norm, work);
}

template <class T>
Real<T> pocon(const Context& context, const Triangle<const T>& factor, Real<T> norm, T* work) {
  const Triangle<const T> l = factor.uplo == Uplo::kLower ? factor : factor.adjoint();
  return of_two_triangles(context, l, l.adjoint(), norm, work);
}

template <class T>
Real<T> sycon(const Context& context, const Indefinite<const T>& factors, Real<T> norm, T* work) {
  const Index n = factors.order();
  if (n == 0) return 1;
  if (factors.first_zero_pivot() != 0) return 0;
  // As in the reference, a complex symmetric matrix stands for its adjoint too.
  const Real<T> rcond = reciprocal_condition(context, n, norm, work, [&](Of) {
    sytrs<T>(context, factors, {work, n, 1, n});
  });
  if (!std::isnan(rcond) || std::isnan(norm)) return rcond;
  return holds_nan(context, factors.triangle({0, n})) ? rcond : 0;
}

template <class T>
Real<T> trcon(const Context& context, const Triangle<const T>& a, T* work) {
  if (a.order() == 0) return 1;
  if (first_zero_on_diagonal(a) != 0) return 0;
  const Triangle<const T> stored = a.matrix.by_columns() ? a : a.transposed();
  const Real<T> norm =
      lantr(context, a.matrix.by_columns() ? Norm::kOne : Norm::kInfinity, stored, parts_of(work));
  const BandMatrix<const T> turns[] = {a, a.adjoint()};
  const Real<T> rcond = reciprocal_condition(context, a.order(), norm, work, [&](Of of) {
    trxv_in_blocks<T>(context, Operation::kSolve, turns[of == Of::kAdjoint], {work, 1});
  });
  return std::isnan(rcond) ? 0 : rcond;
}

#define KERF_INSTANTIATE(T)                                                           \
  template Real<T> gecon<T>(const Context&, const Matrix<const T>&, Real<T>, T*);     \
  template Real<T> pocon<T>(const Context&, const Triangle<const T>&, Real<T>, T*);   \
  template Real<T> sycon<T>(const Context&, const Indefinite<const T>&, Real<T>, T*); \
  template Real<T> trcon<T>(const Context&, const Triangle<const T>&, T*);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
