// The LAPACK that the public routines fold their arguments into, on the views of matrix.h. Sizes
// may be 0, and nothing is checked. A function that returns an Index returns LAPACK's `info`: 0, or
// the place on the diagonal, from 1, where it first failed.
#pragma once

#include <cmath>

#include "driver/gemm/dispatch.h"
#include "driver/lapack/householder.h"
#include "driver/lapack/pivots.h"

namespace kerf {

// P * A = L * U, for a column-major A. A zero pivot does not stop it.
template <class T>
Index getrf(const Context& context, const Matrix<T>& a, const Pivots& pivots);

// B = inverse(A) * B, from getrf's factors, or from a transposed or conjugated view of them.
template <class T>
void getrs(const Context& context, const In<Matrix<const T>>& lu, const Pivots& pivots,
           const Matrix<T>& b);

// getrf's factors become the inverse of A. `work` has room for a column.
template <class T>
Index getri(const Context& context, const Matrix<T>& lu, const Pivots& pivots, T* work);

// A = L * adjoint(L), or adjoint(U) * U.
template <class T>
Index potrf(const Context& context, const Triangle<T>& a);

// B = inverse(A) * B, from potrf's factor.
template <class T>
void potrs(const Context& context, const In<Triangle<const T>>& factor, const Matrix<T>& b);

// potrf's factor becomes the same triangle of the inverse of A.
template <class T>
Index potri(const Context& context, const Triangle<T>& factor);

// Whether so many rows are better divided among threads than taken by one kernel.
template <class T>
bool is_tall_panel(const Tuning& tuning, Index rows) {
  return rows * kBytes<T> >= tuning.tall_panel_bytes;
}

// For the norms. A NaN, once met, stays.
template <class R>
inline R larger(R known, R x) {
  return x > known || std::isnan(x) ? x : known;
}

template <class T>
Index first_zero_on_diagonal(const Triangle<T>& a) {
  for (Index j = 0; a.diag == Diag::kNonUnit && j < a.order(); ++j)
    if (a.matrix(j, j) == T(0)) return j + 1;
  return 0;
}

// A = inverse(A), unless it is singular.
template <class T>
Index trtri(const Context& context, const Triangle<T>& a);

// U * adjoint(U), or adjoint(L) * L, in the same triangle.
template <class T>
void lauum(const Context& context, const Triangle<T>& a);

// A = Q * R. The reflectors of Q take the place of A below its diagonal.
template <class T>
void geqrf(const Context& context, const Matrix<T>& a, T* tau);

// A = L * Q, which is the QR factorization of adjoint(A).
template <class T>
void gelqf(const Context& context, const Matrix<T>& a, T* tau) {
  geqrf(context, a.transposed(), tau);
  for (Index j = 0; kIsComplex<T> && j < min(a.rows, a.columns); ++j) tau[j] = conjugate(tau[j]);
}

// A becomes the first columns of Q, whose reflectors lie in A itself.
template <class T>
void orgqr(const Context& context, const Reflectors<T>& q, const Matrix<T>& a);

// Solves op(A) * X = B: by least squares if op(A) is tall, and otherwise for the least norm. A is
// left factored. B has rows enough for X, which takes its place.
template <class T>
Index gels(const Context& context, const Matrix<T>& a, bool adjoint, const Matrix<T>& b, T* tau);

// What a reduction asks of its crew, if each step passes over at most m × n elements. Only a step's
// pass is shared, so one that is too short for that asks for nothing.
template <class T>
Index cycles_of_reduction(Index m, Index n) {
  constexpr Index kStepsOfACrew = 32;  // Enough to repay waking all that a step can use.
  const Index pass = 3 * m * n * kBytes<T> / kBytesPerCycle;
  return pass < kCyclesWorthSharing ? 0 : kStepsOfACrew * pass;
}

// adjoint(Q) * A * Q is real and tridiagonal, with d on its diagonal and e beside it. A is
// column-major, and gets the reflectors of Q.
template <class T>
void sytrd(const Context& context, const Triangle<T>& a, Real<T>* d, Real<T>* e, T* tau);

// adjoint(Q) * A * P is real and bidiagonal: upper if A is tall or square, and otherwise lower. A
// is column-major, and `work` is as long as its longer side.
template <class T>
void gebrd(const Context& context, const Matrix<T>& a, Real<T>* d, Real<T>* e, T* tauq, T* taup,
           T* work);

// The largest modulus of an element, the largest sum of those in a column or in a row, and the root
// of the sum of their squares.
enum class Norm { kLargest, kOne, kInfinity, kFrobenius };

// Of a column-major A, general, Hermitian or triangular. If its rows are summed, it is in `sums`.
template <class T>
Real<T> lange(const Context& context, Norm kind, const Matrix<const T>& a, Real<T>* sums);
template <class T>
Real<T> lanhe(const Context& context, Norm kind, const Triangle<const T>& a, Real<T>* sums);
template <class T>
Real<T> lantr(const Context& context, Norm kind, const Triangle<const T>& a, Real<T>* sums);

// Which rows rotation j mixes: j and j + 1, the first and j + 1, or j and the last.
enum class Plane { kVariable = 191, kTop, kBottom };

// A = P * A, where P is one rotation fewer than A has rows.
template <class T>
void lasr(const Context& context, Plane plane, Direction direction, const Real<T>* cosines,
          const Real<T>* sines, const Matrix<T>& a);

}  // namespace kerf
