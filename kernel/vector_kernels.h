// The kernels of levels 1 and 2. Plain pointers are to contiguous vectors, and no size is zero.
#pragma once

#include "kernel/banded.h"
#include "kernel/flags.h"
#include "kernel/scalar.h"
#include "kernel/view.h"

namespace kerf {

// (x, y) becomes (xx * x + xy * y, yx * x + yy * y).
template <class R>
struct Rotation {
  R xx, xy, yx, yy;
};

// Which triangle is stored, and what op(A) makes of it.
struct TriangularForm {
  bool lower, transposed, conjugated, unit;
};

// A block of a symmetric or Hermitian matrix stands for its mirror image too, so it adds to two
// parts of y: y_rows += alpha * A * x_columns, and y_columns += alpha * adjoint(A) * x_rows. For a
// block on the diagonal the two parts are the same.
template <class T>
struct SymvVectors {
  T alpha;
  bool conjugated;  // A is the conjugate of what is stored.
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
  // Whether a column whose y is 0 is left alone even if x holds NaN, as in the reference's ger.
  bool skips_zeros = true;
};

enum class Extreme { kLargest, kSmallest };

template <class T>
constexpr Index kLongestStridedSearch = (4 << 10) / kBytes<T>;

template <class T>
struct VectorKernels {
  using R = Real<T>;

  T (*dot)(Index n, const T* x, const T* y, bool conjugate_x);
  void (*axpy)(Index n, T alpha, const T* x, T* y);
  void (*axpby)(Index n, T alpha, const T* x, T beta, T* y);  // With beta 0, y is not read.
  void (*scal)(Index n, T alpha, T* x);
  // The first element whose magnitude is each Extreme, NaN aside. It may be -1 if all are NaN, or
  // for the smallest if all are NaN or infinite.
  Index (*search[2])(Index n, const T* x);
  // These two take the parts of complex numbers within SquareLimits. The first needs an n of at least
  // a SIMD vector, and is NaN if any element is. The second returns the sum of the moduli, and adds
  // each to `sums`, unless that is null.
  R (*largest_modulus)(Index n, const T* x);
  R (*add_moduli)(Index n, const T* x, R* sums);

  // These take a complex vector as a real one of twice the length.
  R (*asum)(Index n, const R* x);
  R (*sum_of_squares)(Index n, const R* x);  // Within SquareLimits.
  void (*rot)(Index n, R* x, R* y, const Rotation<R>& rotation);
  void (*swap)(Index n, R* x, R* y);
  void (*copy)(Index n, const R* x, R* y);

  double (*dot_in_double)(Index n, const float* x, const float* y);  // The same for every type.

  // y += alpha * A * x
  void (*gemv_n)(const Banded<const T>& a, bool conjugate_a, T alpha, Strided<const T> x, T* y);
  // y = alpha * transpose(A) * x + beta * y. `beyond_l2` says where A comes from, if it is part of
  // a larger matrix, and changes no bit.
  void (*gemv_t)(const Banded<const T>& a, bool conjugate_a, T alpha, const T* x, T beta,
                 Strided<T> y, bool beyond_l2);
  // What these columns of the block contribute.
  void (*symv)(const Banded<const T>& a, Range columns, const SymvVectors<T>& vectors);
  // A += one or two terms.
  void (*ger)(const Banded<T>& a, const RankOne<T>* terms, int count);
  // trmv or trsv.
  void (*trxv)(const Banded<const T>& a, TriangularForm form, Operation operation, T* x);
};

// A sum of squares takes each magnitude as at least kLeast and at most kMost, so that it can
// neither underflow nor overflow. From its size, nrm2 can tell whether that made a difference.
template <class R>
struct SquareLimits {
  static constexpr R kLeast = std::is_same_v<R, float> ? 0x1p-63 : 0x1p-511;
  static constexpr R kMost = std::is_same_v<R, float> ? 0x1p43 : 0x1p491;

  // For a scalar or a SIMD vector. NaN stays NaN.
  template <class V>
  KERF_INLINE static V clamp(V magnitude, V least, V most) {
    magnitude = least > magnitude ? least : magnitude;
    return most < magnitude ? most : magnitude;
  }
};

}  // namespace kerf
