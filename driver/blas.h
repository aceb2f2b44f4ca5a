// The BLAS that Kerf itself calls, and that the public routines fold their arguments into. Operands
// are sized views (matrix.h), so there are no flags, sizes or leading dimensions to pass, and
// nothing is checked. Every routine holds its own shortcut for small calls.
//
//   gemm(context, 1, a.adjoint(), b, 0, c);
//   gemm(context, 1, symmetric(lower(a)), b, 0, c);     symm
//   trsm(context, lower(a), b);                         B = inverse(A) * B
//   trsm(context, b, lower(a).adjoint());               B = B * inverse(adjoint(A))
//   herk(context, -1, a, 1, lower(c));
//   gemv(context, 1, a.transposed(), x, 0, y);
#pragma once

#include "driver/level2/level2.h"
#include "driver/level3/copies.h"
#include "driver/level3/symmetric.h"
#include "driver/level3/triangular.h"

namespace kerf {

// C = alpha * A * B + beta * C
template <class T>
[[gnu::noinline]] void gemm(const Context& context, In<T> alpha, const In<Operand<T>>& a,
                            const In<Operand<T>>& b, In<T> beta, const Matrix<T>& c) {
  multiply_in_any_layout<T>(context, {alpha, a, b, beta, c});
}

// The same for real alpha and beta, with sums whose order depends on k alone. So the bits are the
// same however the caller has cut C into parts, as it may by the threads or the memory at hand.
template <class T>
[[gnu::noinline]] void gemm_part(const Context& context, Real<T> alpha, const In<Operand<T>>& a,
                                 const In<Matrix<const T>>& b, Real<T> beta, const Matrix<T>& c,
                                 Uplo uplo = Uplo::kAll) {
  const Product<T> p = Product<T>{alpha, a, b, beta, c, uplo}.by_columns();
  if (p.only_scales()) return paths::scale(context, p);
  paths::blocked(context, p, summation_by_depth(context, p));
}

// Where a recursive algorithm splits an order of 2 or more: near the middle, after a whole number
// of the kernels' tiles. It is the same for every set, whose mr and nr all divide 48.
constexpr Index half_in_tiles(Index order, Index small_tile = 16) {
  const Index tile = order > 192 ? 48 : order > small_tile ? small_tile : 1;
  return ceil_div(ceil_div(order, tile), 2) * tile;
}

}  // namespace kerf
