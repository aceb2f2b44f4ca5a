// The kernels for a matrix with one long side and one short one. Its long side is a list of points,
// here the rows, and each point has a few coordinates. Vectors always run along the points.
//
// Either each coordinate is contiguous, or each point is, in which case it is parted in registers.
// Points of one coordinate may have any stride. No stride changes a bit.
#pragma once

#include "kernel/gemm_kernels.h"
#include "kernel/limits.h"
#include "kernel/panel_kernels.h"

namespace kerf {

// Two lists of as many points: A's have m coordinates, and B's have n. Either B is one contiguous
// column, or the type is real and 1 < n <= m <= kMostPairedCoordinates.
template <class T>
struct PointPair {
  Index points, m, n;
  View<const T> a, b;
  bool conjugate_a;
  // Says that n is 1, and that A's columns are contiguous. It changes the rounding.
  bool in_columns;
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

// The most coordinates in a row-major C. More fill a vector well enough as they are.
template <class T>
constexpr int kMostJoined = sizeof(T) == 4 ? kMostCoordinates : 4;

constexpr int kMappedVectors = 4, kTriangleVectors = 2;

template <class T>
struct PointKernels {
  Index lanes;  // They may be fewer than the set's own.

  // The rows of A and C are points, and a multiple of kMappedVectors vectors. Either C has contiguous
  // columns, B is dense by columns, and A has contiguous columns or is dense by rows. Or A has
  // contiguous columns, and B is dense by rows. The bits are those of GemmKernels::outer, and beta must
  // be real here too.
  void (*map)(const DirectGemm<T>&);
  // Each lane is one running sum. The last vector overlaps backwards, even before the first point.
  PointSums<T> (*sum)(const PointPair<T>&);
  // As PanelKernels::trxm, and with its bits, for a multiple of kTriangleVectors vectors of points.
  void (*trxm)(const PanelTriangle<T>& u, const View<T>& x, Index points, T* room);
};

}  // namespace kerf
