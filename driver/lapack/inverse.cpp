// Inverses, in place and with no workspace: a triangle's, and the product of two triangles that
// makes a whole matrix's of those.
#include <cmath>

#include "driver/blas.h"
#include "driver/lapack/lapack.h"
#include "driver/lapack/square.h"
#include "driver/lapack/tiny.h"

namespace kerf {
namespace {

template <class T>
bool fits_a_square(const Context& context, Index order) {
  return order <= max(1, context.tuning.inverse_panel / kParts<T>);
}

// Solves X * U = I. It gives up if U holds an Inf or a NaN, which the zeros of X would spread.
template <class T>
[[gnu::noinline]] bool invert_on_stack(const Context& context, const Triangle<T>& u) {
  const Square<T> x(u.order(), 1);
  trsm(context, x.matrix, u);
  // Any of them reaches the last row, which is otherwise zero.
  for (Index j = 0; j + 1 < u.order(); ++j)
    if (x.matrix(u.order() - 1, j) != T(0)) return false;
  if (u.order() > 1 && std::isnan(magnitude(x.matrix(u.order() - 1, u.order() - 1)))) return false;
  copy(context, Triangle<const T>{x.matrix, Uplo::kUpper, u.diag}, u.matrix);
  return true;
}

// inverse([U11 U12]) = [X11  -X11 * U12 * inverse(U22)]
//        ([    U22])   [      X22                     ]
template <class T>
void invert(const Context& context, const Triangle<T>& u) {
  if (tiny::can_invert<T>(context, u.order())) return tiny::trtri(u.matrix, u.diag);
  if (fits_a_square<T>(context, u.order()) && invert_on_stack(context, u)) return;
  const Range one{0, half_in_tiles(u.order())}, two{one.end, u.order()};
  const Matrix<T> u12 = u.matrix.block(one, two);
  invert(context, u.diagonal_block(one));
  trmm(context, u.diagonal_block(one), u12);
  trsm(context, u12, u.diagonal_block(two), -1);
  invert(context, u.diagonal_block(two));
}

// A holds U and L. L is below the diagonal, and has ones on it, or else it is adjoint(U).
template <class T>
Triangle<T> second_factor(const Matrix<T>& a, bool hermitian) {
  return hermitian ? upper(a).adjoint() : lower(a).with_unit_diagonal();
}

template <class T>
[[gnu::noinline]] void multiply_on_stack(const Context& context, const Matrix<T>& a,
                                         bool hermitian) {
  const Square<T> x(a.rows, 0);
  copy(context, upper(a), x.matrix);
  trmm(context, x.matrix, second_factor(a, hermitian));
  if (!hermitian) return copy(context, x.matrix, a);
  finish_hermitian(true, 1, x.matrix);
  copy(context, upper(x.matrix), a);
}

// [U11 U12] [L11    ]   [U11 * L11 + U12 * L21   U12 * L22]
// [    U22] [L21 L22] = [U22 * L21               U22 * L22]     If Hermitian, only its upper
// triangle.
template <class T>
void multiply_triangles(const Context& context, const Matrix<T>& a, bool hermitian) {
  if (hermitian && tiny::can_invert<T>(context, a.rows)) return tiny::lauum(a);
  if (fits_a_square<T>(context, a.rows)) return multiply_on_stack(context, a, hermitian);
  const auto [a11, a12, a21, a22] = a.split(half_in_tiles(a.rows));
  multiply_triangles(context, a11, hermitian);
  if (hermitian) {
    herk(context, 1, a12, 1, upper(a11));
  } else {
    gemm(context, 1, a12, a21, 1, a11);
    trmm(context, upper(a22), a21);
  }
  trmm(context, a12, second_factor(a22, hermitian));
  multiply_triangles(context, a22, hermitian);
}

// Solves X * L * U = I, which takes fewer calls than three products in place.
template <class T>
[[gnu::noinline]] void invert_factors_on_stack(const Context& context, const Matrix<T>& lu) {
  const Square<T> x(lu.rows, 1);
  trsm(context, x.matrix, upper(lu));
  trsm(context, x.matrix, lower(lu).with_unit_diagonal());
  copy(context, x.matrix, lu);
}

}  // namespace

template <class T>
Index trtri(const Context& context, const Triangle<T>& a) {
  const Index zero = first_zero_on_diagonal(a);
  if (zero == 0 && a.order() != 0) invert(context, a.uplo == Uplo::kUpper ? a : a.transposed());
  return zero;
}

// adjoint(L) * L is the transpose of U * adjoint(U), where U is transpose(L).
template <class T>
void lauum(const Context& context, const Triangle<T>& a) {
  if (a.order() != 0)
    multiply_triangles(context, a.uplo == Uplo::kUpper ? a.matrix : a.matrix.transposed(), true);
}

// inverse(A) = inverse(U) * inverse(L) * P
template <class T>
Index getri(const Context& context, const Matrix<T>& lu, const Pivots& pivots) {
  const Index zero = first_zero_on_diagonal(upper(lu));
  if (zero != 0 || lu.empty()) return zero;
  if (tiny::can_invert<T>(context, lu.rows)) return tiny::getri(lu, pivots), 0;
  if (fits_a_square<T>(context, lu.rows)) {
    invert_factors_on_stack(context, lu);
  } else {
    invert(context, upper(lu));
    invert(context, lower(lu).with_unit_diagonal().transposed());
    multiply_triangles(context, lu, false);
  }
  exchange_rows(context, lu.transposed(), pivots, {0, lu.rows - 1}, Direction::kBackward);
  return 0;
}

#define KERF_INSTANTIATE(T)                                 \
  template Index trtri(const Context&, const Triangle<T>&); \
  template void lauum(const Context&, const Triangle<T>&);  \
  template Index getri(const Context&, const Matrix<T>&, const Pivots&);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
