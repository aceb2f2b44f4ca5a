// The kernels for vectors whose elements are not contiguous.
#pragma once

#include "kernel/panel_kernels.h"
#include "kernel/vector_kernels.h"

namespace kerf {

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

}  // namespace kerf
