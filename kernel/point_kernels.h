// The kernels for a matrix with one long side and one short one. Its long side is a list of points,
// here the rows, and each point has a few coordinates. Vectors always run along the points.
//
// Either each coordinate is contiguous, or each point is, in which case it is parted in registers.
// Points of one coordinate may have any stride. No stride changes a bit.
#pragma once

#include "kernel/gemm_kernels.h"
#include "kernel/limits.h"
#include "kernel/panel_kernels.h"
#include "kernel/vector_kernels.h"

namespace kerf {

// Two lists of as many points: A's have m coordinates, and B's have n. Either n is 1, or the type is
// real and n <= m <= kMostPairedCoordinates.
template <class T>
struct PointPair {
  Index points, m, n;
  View<const T> a, b;
  bool conjugate_a;
};

constexpr int kMostPairedCoordinates = 4;

// transpose(A) * B, dense by columns.
template <class T>
struct PointSums {
  static constexpr int kSize =
      kIsComplex<T> ? kMostCoordinates : kMostPairedCoordinates * kMostPairedCoordinates;
  T elements[kSize];

  KERF_INLINE friend PointSums operator+(PointSums x, const PointSums& y) {
    for (Index i = 0; i < kSize; ++i) x.elements[i] = x.elements[i] + y.elements[i];
    return x;
  }
};

// For any strides. Each element of an output gets the bits that it would in a contiguous vector.
template <class T>
struct StridedKernels {
  using Input = Strided<const T>;
  using Output = Strided<T>;

  T (*dot)(Index n, Input x, Input y, bool conjugate_x);
  void (*axpy)(Index n, T alpha, Input x, Output y);
  void (*axpby)(Index n, T alpha, Input x, T beta, Output y);
  void (*scal)(Index n, T alpha, Output x);
  void (*scal_by_real)(Index n, Real<T> alpha, Output x);
  void (*rot)(Index n, Output x, Output y, const Rotation<Real<T>>& rotation);
  void (*swap)(Index n, Output x, Output y);
  void (*copy)(Index n, Input x, Output y);  // In order, so they may overlap.
  Real<T> (*asum)(Index n, Input x);
  Real<T> (*sum_of_squares)(Index n, Input x);
  Index (*search[2])(Index n, Input x);  // For an n up to kLongestStridedSearch.
  void (*rotate_rows)(const Rotations<T>& rotations, Index length, Index ld);
};

constexpr int kMappedVectors = 4, kTriangleVectors = 2;

template <class T>
struct PointKernels {
  Index lanes;  // They may be fewer than the set's own.

  // The rows of A and C are points, and a multiple of kMappedVectors vectors. Either C has contiguous
  // columns and B is dense by columns, or A has contiguous columns and B is dense by rows. The bits
  // are those of GemmKernels::outer, and beta must be real here too.
  void (*map)(const DirectGemm<T>&);
  // Each lane is one running sum.
  PointSums<T> (*sum)(const PointPair<T>&);
  // As PanelKernels::trxm, and with its bits, for a multiple of kTriangleVectors vectors of points.
  void (*trxm)(const PanelTriangle<T>& u, const View<T>& x, Index points, T* room);
  StridedKernels<T> strided;
};

}  // namespace kerf
