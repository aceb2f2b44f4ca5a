// Symmetric indefinite systems, pivoted QR and condition estimates, on the terms of lapack.h.
#pragma once

#include "driver/lapack/lapack.h"
#include "driver/solvers/indefinite/indefinite.h"

namespace kerf {

// A = L * D * transpose(L), or with adjoint(L), by the pivots of Bunch and Kaufman. A zero pivot
// does not stop it.
template <class T>
Index sytrf(const Context& context, const Indefinite<T>& a);

// B = inverse(A) * B, from sytrf's factors.
template <class T>
void sytrs(const Context& context, const Indefinite<const T>& factors, const Matrix<T>& b);

// Both, unless a pivot is zero.
template <class T>
Index sysv(const Context& context, const Indefinite<T>& a, const Matrix<T>& b);

// sytrf's factors become the same triangle of the inverse of A. `work` has room for a column.
template <class T>
Index sytri(const Context& context, const Indefinite<T>& factors, T* work);

// The workspace of a pivoted QR of n columns: n elements, and 2 n real numbers.
template <class T>
struct PivotedQrWork {
  T* row;
  Real<T>* norms;
};

// A * P = Q * R, where each step takes the column whose remainder is longest. Column j of A * P is
// column order[j] of A. Those whose entry is not 0 on entry go first, as they stand.
template <class T>
void geqp3(const Context& context, const Matrix<T>& a, const Pivots& order, T* tau,
           PivotedQrWork<T> work);

// The least squares solution of least norm, which takes the place of B. Returns the rank: the order
// of the largest leading triangle of R whose condition is under 1 / rcond. `work` has room for tau,
// and then for the greater of a row and two more such arrays.
template <class T>
Index gelsy(const Context& context, const Matrix<T>& a, const Matrix<T>& b, const Pivots& order,
            Real<T> rcond, T* work, Real<T>* norms);

// These estimate 1 / (norm(A) * norm(inverse(A))) from above, in the 1-norm, given norm(A) and the
// factors or the triangle. A transposed view gives the infinity norm. `work` has room for two
// columns. The result is 0 if the inverse would overflow.
template <class T>
Real<T> gecon(const Context& context, const Matrix<const T>& lu, Real<T> norm, T* work);
template <class T>
Real<T> pocon(const Context& context, const Triangle<const T>& factor, Real<T> norm, T* work);
template <class T>
Real<T> sycon(const Context& context, const Indefinite<const T>& factors, Real<T> norm, T* work);
template <class T>
Real<T> trcon(const Context& context, const Triangle<const T>& a, T* work);

}  // namespace kerf
