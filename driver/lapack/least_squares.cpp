// Least squares, and solutions of least norm, for a matrix of full rank.
#include "driver/blas.h"
#include "driver/lapack/lapack.h"
#include "driver/lapack/range.h"

namespace kerf {
namespace {

template <class T>
bool is_zero(const Matrix<T>& a) {
  for (Index j = 0; j < a.columns; ++j)
    for (Index i = 0; i < a.rows; ++i)
      if (a(i, j) != T(0)) return false;
  return true;
}

// Whichever of A and adjoint(A) is tall is Q * R.
//   For least squares with it,           X = inverse(R) * adjoint(Q) * B.
//   For the least norm with its adjoint, X = Q * inverse(adjoint(R)) * B.
template <class T>
Index solve_by_qr(const Context& context, const Matrix<T>& a, bool adjoint, const Matrix<T>& b,
                  T* tau) {
  if (b.columns == 0 || is_zero(a)) {
    scale_by_beta(context, 0, b);
    return 0;
  }
  const bool is_tall = a.rows >= a.columns, least_squares = is_tall != adjoint;
  const Matrix<T> tall = is_tall ? a : a.adjoint(), top = b.rows_in({0, tall.columns});
  const Real<T> a_factor = bring_into_range(context, a);
  const Real<T> b_factor = bring_into_range(context, least_squares ? b : top);
  is_tall ? geqrf(context, a, tau) : gelqf(context, a, tau);
  const Reflectors<T> q{tall, tau};
  const Triangle<T> r = upper(tall.rows_in({0, tall.columns}));
  if (least_squares) reflect(context, q.adjoint(), b);
  if (const Index zero = first_zero_on_diagonal(r)) return zero;
  trsm(context, least_squares ? r : r.adjoint(), top);
  if (!least_squares) {
    scale_by_beta(context, 0, b.rows_in({top.rows, b.rows}));
    reflect(context, q, b);
  }
  scale_by_beta(context, a_factor / b_factor, least_squares ? top : b);
  return 0;
}

}  // namespace

template <class T>
Index gels(const Context& context, const Matrix<T>& a, bool adjoint, const Matrix<T>& b, T* tau) {
  return with_crew_for<T>(context, a.rows, a.columns, min(a.rows, a.columns) + 2 * b.columns,
                          [&, adjoint, tau] { return solve_by_qr(context, a, adjoint, b, tau); });
}

#define KERF_INSTANTIATE(T) \
  template Index gels(const Context&, const Matrix<T>&, bool, const Matrix<T>&, T*);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
