// Level 2 for any storage and any strides: cuts the matrix into blocks for the kernels and threads.
#pragma once

#include "kernel/kernels.h"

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

// The same as Level2::multiply, for a full matrix with one stride of 1.
template <class T>
void multiply_vector(const KernelSet& set, Index m, Index n, T alpha, View<const T> a,
                     bool conjugated, Strided<const T> x, T beta, Strided<T> y) {
  const bool transposed = a.row_stride != 1;
  const Index rows = transposed ? n : m, columns = transposed ? m : n;
  const Banded<const T> full{
      a.data, rows, columns, transposed ? a.row_stride : a.column_stride, 0, rows - 1, columns - 1};
  Level2<T>::multiply(set, full, transposed, conjugated, alpha, x, beta, y);
}

// Whether a matrix is too small for a second thread to pay.
template <class T>
KERF_INLINE bool is_small(const Banded<T>& a) {
  return (a.m | a.n) < 1 << 16 && a.m * a.n * kBytes<T> <= 256 << 10;
}

}  // namespace kerf
