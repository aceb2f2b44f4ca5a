// Level 2 for any storage and any strides: cuts the matrix into blocks for the kernels and threads.
#pragma once

#include "kernel/gemm_kernels.h"

namespace kerf {

// alpha * x * transpose(y), either of them conjugated.
template <class T>
struct OuterTerm {
  T alpha;
  Strided<const T> x;
  bool conjugate_x;
  Strided<const T> y;
  bool conjugate_y;

  OuterTerm transposed() const { return {alpha, y, conjugate_y, x, conjugate_x}; }
};

// No size is zero.
template <class T>
struct Level2 {
  using Matrix = Banded<const T>;
  using In = Strided<const T>;
  using Out = Strided<T>;

  // y = alpha * op(A) * x + beta * y
  static void multiply(const KernelSet& set, const Matrix& a, bool transposed, bool conjugated,
                       T alpha, In x, T beta, Out y);

  // The same for a symmetric or Hermitian matrix, of which `a` is a triangle, perhaps conjugated.
  static void multiply_symmetric(const KernelSet& set, const Matrix& a, bool conjugated, T alpha,
                                 In x, T beta, Out y);

  // A += one or two terms.
  static void update(const KernelSet& set, const Banded<T>& a, const OuterTerm<T>* terms,
                     int count);

  // x = op(A) * x, or the solution of op(A) * result = x.
  static void triangular(const KernelSet& set, const Matrix& a, TriangularForm form, bool solve,
                         Out x);
};

// A product whose n or m is 1, as Level2::multiply. Only the other factor may be conjugated.
template <class T>
[[gnu::noinline]] void multiply_with_vector(const KernelSet& set, const Product<T>& p,
                                            bool conjugate_a = false, bool conjugate_b = false) {
  const bool by_a = p.n == 1 && !conjugate_b;
  const View<const T> a = by_a ? p.a : p.b.transposed(), x = by_a ? p.b : p.a.transposed();
  const bool transposed = a.row_stride != 1;
  const Index length = by_a ? p.m : p.n;
  const Index rows = transposed ? p.k : length, columns = transposed ? length : p.k;
  const Banded<const T> full{
      a.data, rows, columns, transposed ? a.row_stride : a.column_stride, 0, rows - 1, columns - 1};
  Level2<T>::multiply(set, full, transposed, by_a ? conjugate_a : conjugate_b, p.alpha,
                      {x.data, x.row_stride}, p.beta, {p.c.data, by_a ? 1 : p.c.column_stride});
}

// Whether a matrix is too small for a second thread to pay.
template <class T>
KERF_INLINE bool is_small(const Banded<T>& a) {
  return (a.m | a.n) < 1 << 16 && a.m * a.n * kBytes<T> <= 256 << 10;
}

}  // namespace kerf
