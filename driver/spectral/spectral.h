// The drivers for eigenvalues and singular values. Matrices are column-major, sizes may be 0, and
// nothing is checked. `work` holds at least what the reference asks for. More is taken from scratch, and
// with no memory a slower method runs in `work` alone.
//
// Each returns LAPACK's `info`. With a NaN or an Inf in A, all the results are NaN.
#pragma once

#include "driver/spectral/room.h"
#include "kernel/context.h"

namespace kerf {

// What the routine's name promises of a graded matrix's small values and their vectors.
enum class Accuracy {
  kAbsolute,  // syevd and gesdd. Values that are asked for alone are kept accurate anyway.
  kRelative   // syev, syevr and gesvd.
};

// A * V = V * diagonal(values). `vectors` is A itself, or has no rows.
template <class T>
Index syev(const Context& context, const Triangle<T>& a, Accuracy accuracy, Real<T>* values,
           const Matrix<T>& vectors, Work<T> work);

// The eigenvalues of some ranks, counted from the least, or those above `low` and up to `high`.
struct Selection {
  bool is_by_value;
  Range ranks;
  double low, high;
};

// `vectors` lies apart from A, and has columns enough for those that are `found`.
template <class T>
Index syevr(const Context& context, const Triangle<T>& a, const Selection& selection,
            Real<T>* values, const Matrix<T>& vectors, Index& found, Work<T> work);

// A x = value * B x, A B x = value * x, and B A x = value * x.
enum class Pencil { kQuotient = 1, kProduct, kReversedProduct };

// B is definite, and becomes its Cholesky factor.
template <class T>
Index sygvd(const Context& context, Pencil pencil, const Triangle<T>& a, const Triangle<T>& b,
            Real<T>* values, const Matrix<T>& vectors, Work<T> work);

// A = U * diagonal(values) * VT. A factor that is not wanted is empty, and one of them may be a corner
// of A.
template <class T>
Index gesvd(const Context& context, const Matrix<T>& a, Accuracy accuracy, Real<T>* values,
            const Matrix<T>& u, const Matrix<T>& vt, Work<T> work);

// The shortest X that makes A * X - B least, taking singular values up to `cutoff` times the largest
// for 0. B has rows enough for X, which takes its place.
template <class T>
Index gelsd(const Context& context, const Matrix<T>& a, const Matrix<T>& b, Real<T> cutoff,
            Real<T>* values, Index& rank, Work<T> work);

// From this length of a matrix's longer side, the reference's gesvd and gelsd begin with QR or LQ, and
// need no workspace of that length.
constexpr Index least_long_side(Index shorter) { return shorter * 8 / 5; }

}  // namespace kerf
