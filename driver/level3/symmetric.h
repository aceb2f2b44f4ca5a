// The routines with a symmetric or Hermitian operand or result. All are products.
#pragma once

#include "driver/gemm/dispatch.h"

namespace kerf {

// symm and hemm are gemm, with one of these as A or B.
template <class T>
KERF_INLINE Operand<std::remove_const_t<T>> symmetric(const Triangle<T>& a) {
  return {a.matrix, Structure::kSymmetric, a.uplo};
}

template <class T>
KERF_INLINE Operand<std::remove_const_t<T>> hermitian(const Triangle<T>& a) {
  return {a.matrix, Structure::kHermitian, a.uplo};
}

// C = alpha * A * B + beta * C, in one triangle of C.
template <class T>
KERF_INLINE void gemmt(const Context& context, In<T> alpha, const In<Matrix<const T>>& a,
                       const In<Matrix<const T>>& b, In<T> beta, const Triangle<T>& c) {
  multiply(context, Product<T>{alpha, a, b, beta, c.matrix, c.uplo}.by_columns());
}

// C = alpha * A * transpose(A) + beta * C
template <class T>
KERF_INLINE void syrk(const Context& context, In<T> alpha, const In<Matrix<const T>>& a, In<T> beta,
                      const Triangle<T>& c) {
  gemmt(context, alpha, a, a.transposed(), beta, c);
}

// For a product with a mirror image, whose C is column-major.
template <class T>
void rank_2k_update(const Context& context, const Product<T>& p);

// C = alpha * A * transpose(B) + alpha * B * transpose(A) + beta * C
template <class T>
KERF_INLINE void syr2k(const Context& context, In<T> alpha, const In<Matrix<const T>>& a,
                       const In<Matrix<const T>>& b, In<T> beta, const Triangle<T>& c) {
  rank_2k_update(context,
                 Product<T>{alpha, a, b.transposed(), beta, c.matrix, c.uplo, Mirror::kTranspose}
                     .by_columns());
}

// Rounding must leave no imaginary part on the diagonal. As in the reference, a call that neither
// adds nor scales leaves C as it is.
template <class T>
KERF_INLINE void finish_hermitian(bool added, Real<T> beta, const Matrix<T>& c) {
  for (Index j = 0; kIsComplex<T> && (added || beta != 1) && j < c.rows; ++j)
    c(j, j) = real(c(j, j));
}

// C = alpha * A * adjoint(A) + beta * C. For real types this is syrk.
template <class T>
KERF_INLINE void herk(const Context& context, Real<T> alpha, const In<Matrix<const T>>& a,
                      Real<T> beta, const Triangle<T>& c) {
  gemmt(context, alpha, a, a.adjoint(), beta, c);
  finish_hermitian(alpha != 0 && !a.empty(), beta, c.matrix);
}

// C = alpha * A * adjoint(B) + conjugate(alpha) * B * adjoint(A) + beta * C
template <class T>
KERF_INLINE void her2k(const Context& context, In<T> alpha, const In<Matrix<const T>>& a,
                       const In<Matrix<const T>>& b, Real<T> beta, const Triangle<T>& c) {
  rank_2k_update(
      context,
      Product<T>{alpha, a, b.adjoint(), beta, c.matrix, c.uplo, Mirror::kAdjoint}.by_columns());
  finish_hermitian(alpha != T(0) && !a.empty(), beta, c.matrix);
}

}  // namespace kerf
