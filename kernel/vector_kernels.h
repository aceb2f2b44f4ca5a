// The part of a kernel set's table that exists for all four types: levels 1 and 2, and triangles.
// Plain pointers are to contiguous vectors, and no size is zero.
#pragma once

#include "kernel/banded.h"
#include "kernel/scalar.h"

namespace kerf {

// (x, y) becomes (xx * x + xy * y, yx * x + yy * y).
template <class R>
struct Rotation {
  R xx, xy, yx, yy;
};

// A triangular operand, as the flags of a call describe it.
struct TriangularForm {
  bool lower, transposed, conjugated, unit;
};

// An upper triangle on the right of a panel. Any other is one of these with its strides exchanged
// or negated.
template <class T>
struct Triangle {
  View<const T> view;
  Index order;
  bool conjugated;
  const T* diagonal;  // Conjugated already, and for a solve inverted. Null if it is all ones.
  Real<T> alpha;
};

// A symmetric or Hermitian product takes each stored element twice: in its place, and mirrored.
// For a block on the diagonal, the vectors for its rows and its columns are the same.
template <class T>
struct SymvVectors {
  T alpha;
  bool conjugated;  // In its place, and then not in the mirror.
  const T *x_rows, *x_columns;
  T *y_rows, *y_columns;
};

// alpha * x * transpose(y)
template <class T>
struct RankOne {
  T alpha;
  const T* x;
  Strided<const T> y;
  bool conjugate_y;
};

template <class T>
struct TypedKernels {
  using R = Real<T>;

  T (*dot)(Index n, const T* x, const T* y, bool conjugate_x);
  void (*axpy)(Index n, T alpha, const T* x, T* y);
  void (*axpby)(Index n, T alpha, const T* x, T beta, T* y);  // With beta 0, y is not read.
  void (*scal)(Index n, T alpha, T* x);
  // The first element of the largest magnitude, NaN aside; -1 if all are NaN.
  Index (*iamax)(Index n, const T* x);

  // y += alpha * A * x
  void (*multiply)(const Banded<const T>& a, bool conjugate_a, T alpha, Strided<const T> x, T* y);
  // y = alpha * transpose(A) * x + beta * y
  void (*gemv_t)(const Banded<const T>& a, bool conjugate_a, T alpha, const T* x, T beta,
                 Strided<T> y);
  void (*symv)(const Banded<const T>& a, Range columns, const SymvVectors<T>& product);
  // One or two terms.
  void (*update)(const Banded<T>& a, const RankOne<T>* terms, int count);
  // x = op(A) * x, or the solution of op(A) * result = x.
  void (*triangular)(const Banded<const T>& a, TriangularForm form, bool solve, T* x);

  // X = alpha * X * triangle, or the solution of result * triangle = alpha * X. Each column of X is
  // `vectors` whole vectors, followed if complex by as much spare room; the next is `step` further.
  void (*triangular_panel)(const Triangle<T>& triangle, bool solve, T* x, Index step,
                           Index vectors);
  Index panel_vectors;  // The most that it takes.
};

// A sum of squares takes each magnitude as at least kLeast and at most kMost, so that it can
// neither underflow nor overflow. Its size tells whether that made a difference.
template <class R>
struct SquareLimits {
  static constexpr R kLeast = sizeof(R) == 4 ? 0x1p-63 : 0x1p-511;
  static constexpr R kMost = sizeof(R) == 4 ? 0x1p43 : 0x1p491;

  // For a scalar or a vector. NaN stays NaN.
  template <class V>
  KERF_INLINE static V clamp(V magnitude, V least, V most) {
    magnitude = least > magnitude ? least : magnitude;
    return most < magnitude ? most : magnitude;
  }
};

// Kernels that serve complex vectors as real ones of twice the length.
template <class R>
struct RealKernels {
  R (*asum)(Index n, const R* x);
  R (*sum_of_squares)(Index n, const R* x);
  double (*dot_in_double)(Index n, const R* x, const R* y);
  void (*rotate)(Index n, R* x, R* y, const Rotation<R>& rotation);
  void (*swap)(Index n, R* x, R* y);
};

}  // namespace kerf
