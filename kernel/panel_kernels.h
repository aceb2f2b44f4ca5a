// The kernels at the bottom of recursive algorithms, which finish a small panel in registers.
#pragma once

#include "kernel/flags.h"
#include "kernel/scalar.h"
#include "kernel/view.h"

namespace kerf {

// The triangle U of the kernel below. It is always upper, and on the right: any other becomes one
// of these when its strides are exchanged or negated.
template <class T>
struct PanelTriangle {
  View<const T> view;
  Index order;
  bool conjugated;
  const T* diagonal;  // Conjugated already, and for a solve inverted. Null if it is all ones.
  Real<T> alpha;
  Operation operation;
};

// Q = H(0) * H(1) * ..., where H(r) = I - tau[r] * v * adjoint(v). That v is 0 above row r and 1 in
// it, and below it is column r of `v`.
template <class T>
struct PanelReflectors {
  const T* v;
  Index ld, rows, count;
  const T* tau;
  bool tau_conjugated;
  bool adjoint;  // Of Q.
};

// One such H, whose v may be conjugated. v[0] stands for 1.
template <class T>
struct RowReflector {
  Strided<const T> v;
  bool conjugated;
  Index rows;
  T tau;
};

// A Hermitian matrix, in one triangle, gets an update, A -= v * adjoint(w) + w * adjoint(v); or a
// product, y += A * x; or the one and then the other.
// A block adds to y_rows, and its mirror image to y_columns. Vectors are indexed as the matrix is.
template <class T>
struct TridiagonalPass {
  T* a;
  Index ld;
  Uplo uplo;
  bool updates, multiplies;
  const T *v, *w, *x;
  T *y_rows, *y_columns;
};

// Up to three things are done to each column j in turn.
//   updates:  column -= old_u * y[j] + x * old_row[j], only together with the next.
//   dots:     y[j] = conjugate(tau) * adjoint(u) * column, and row[j] = its first element - y[j].
//   adds:     sums += column * (factor * conjugate(row[j])), without that first element if it dots.
template <class T>
struct BidiagonalPass {
  T* a;
  Index ld;
  bool updates, dots, adds;
  const T *old_u, *x;
  Strided<const T> old_row;
  const T* u;
  T tau;
  T* y;
  Strided<T> row;
  Real<T> factor;
  T* sums;
};

// Each rotation makes (c * x + s * y, c * y - s * x) of a shared line x and another line y.
template <class T>
struct Rotations {
  T *shared, *other;  // For the first rotation.
  Index step, count;  // From one other line to the next, and how many they are.
  Strided<const Real<T>> cosines, sines;
  bool negated;  // The sines are.
  bool moves;    // One rotation's y is the next one's x.
};

template <class T>
struct PanelKernels {
  Index lanes;         // Elements of T in a SIMD vector.
  Index most_vectors;  // Those in a column of the panels that X is cut into.

  // X = alpha * X * U, or alpha * X * inverse(U). X has at least `lanes` rows, and a row stride of
  // 1 or a column stride of 1 or -1. `room` holds a panel, or if complex two.
  void (*trxm)(const PanelTriangle<T>& u, const View<T>& x, Index rows, T* room);

  // P * A = L * U, for m >= n. Row j was exchanged with row pivots[j]. Returns the first pivot that
  // is zero, from 1, or else 0.
  Index (*lu)(T* a, Index ld, Index m, Index n, Index* pivots);
  // The same for a square of a few vectors, which it also copies to contiguous memory. Returns its
  // largest real or imaginary part. Or it gives up, as at a zero pivot: then it returns 0, and A is
  // unchanged. A set may have none.
  Real<T> (*small_lu)(T* a, Index ld, Index order, T* copy, Index* pivots);
  // A = L * adjoint(L), in the lower triangle. The columns lie in a buffer, and each has room above
  // it to fill a whole number of vectors. Returns the order of a minor that is not positive, or 0.
  Index (*cholesky)(T* a, Index ld, Index order);
  // C = Q * C
  void (*reflect)(const PanelReflectors<T>& q, T* c, Index ldc, Index columns);
  // C = H * C, for a row-major C.
  void (*reflect_rows)(const RowReflector<T>& h, T* c, Index ldc, Index columns);
  // For a block of the triangle, which holds either all the diagonal of its columns or none of it.
  void (*tridiagonal)(const TridiagonalPass<T>& pass, Range rows, Range columns);
  void (*bidiagonal)(const BidiagonalPass<T>& pass, Range rows, Range columns);
  // A complex column is rotated as a real one of twice the length.
  void (*rotate_columns)(const Rotations<Real<T>>& rotations, Index length);
};

}  // namespace kerf
