// Copying, transposing and scaling matrices.
#pragma once

#include "driver/gemm/dispatch.h"
#include "driver/level1/vectors.h"

namespace kerf {

// B = A as it is stored, in any two layouts. No size is zero.
template <class T>
[[gnu::noinline]] void copy(const Context& context, const In<Matrix<const T>>& a,
                            const Matrix<T>& b) {
  const bool as_is = b.by_columns();
  context.copies<T>().copy(as_is ? a.view() : a.transposed().view(), as_is ? b.rows : b.columns,
                           as_is ? b.columns : b.rows, b.data, b.ld);
}

// The same for one triangle of A. The rest of B is not touched.
template <class T>
void copy(const Context& context, const In<Triangle<const T>>& a, const Matrix<T>& b);

// A *= beta. With beta 0, A is not read.
template <class T>
[[gnu::noinline]] void scale_by_beta(const Context& context, In<T> beta, const Matrix<T>& a) {
  paths::scale(context, Product<T>{0, a, a, beta, a}.by_columns());
}

// C = alpha * A + beta * C, where both have one layout. A factor of 0 leaves its matrix unread.
template <class T>
void geadd(const Context& context, In<T> alpha, const In<Matrix<const T>>& a, In<T> beta,
           const Matrix<T>& c) {
  if (!c.by_columns()) return geadd(context, alpha, a.transposed(), beta, c.transposed());
  if (c.empty() || (alpha == T(0) && beta == T(1))) return;
  for (Index j = 0; j < c.columns; ++j) axpby(context, alpha, a.column(j), beta, c.column(j));
}

// B = alpha * A, where B is column-major. With alpha 0, A is not read. Sizes may be 0.
template <class T>
void omatcopy(const Context& context, T alpha, const Matrix<const T>& a, const Matrix<T>& b);

// The same where B begins at A's address, and has the leading dimension `ldb`.
template <class T>
void imatcopy(const Context& context, T alpha, const Matrix<T>& a, Index ldb);

// Moves the elements of a row-major A for imatcopy with no memory to spare, slowly.
template <class T>
void permute_in_place(const Matrix<T>& a, Index ldb);

}  // namespace kerf
