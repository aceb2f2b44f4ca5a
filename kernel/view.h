// Operands as the kernels address them: a pointer and strides, with the sizes passed beside them.
#pragma once

#include "kernel/index.h"

namespace kerf {

template <class T>
struct Strided {
  T* data;  // The first element, which is the highest in memory if the stride is negative.
  Index stride;

  KERF_INLINE T& operator[](Index i) const { return data[i * stride]; }
  KERF_INLINE Strided from(Index i) const { return {data + i * stride, stride}; }
};

// A kernel may test for a stride of 1 to pick a faster loop, but only among loops that give the
// same bits. What changes rounding is decided in the driver, from a Matrix's stated layout.
template <class T>
struct View {
  T* data;
  Index row_stride, column_stride;

  KERF_INLINE T& operator()(Index i, Index j) const { return *at(i, j); }
  KERF_INLINE T* at(Index i, Index j) const { return data + i * row_stride + j * column_stride; }
  KERF_INLINE View from(Index i, Index j) const { return {at(i, j), row_stride, column_stride}; }
  KERF_INLINE View transposed() const { return {data, column_stride, row_stride}; }
  // A square, from its last element to its first.
  KERF_INLINE View backwards(Index order) const {
    return {at(order - 1, order - 1), -row_stride, -column_stride};
  }
  KERF_INLINE View<const T> read_only() const { return {data, row_stride, column_stride}; }
};

}  // namespace kerf
