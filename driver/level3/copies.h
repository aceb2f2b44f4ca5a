// Copying, transposing and scaling matrices of any type.
#pragma once

#include "kernel/gemm_kernels.h"

namespace kerf {

// Kernels::copy for all four types. No size is zero.
template <class T>
void copy_matrix(const KernelSet& set, const View<const T>& from, Index rows, Index columns, T* to,
                 Index ld) {
  if constexpr (sizeof(T) == sizeof(float)) {
    set.s.copy(from, rows, columns, to, ld);
  } else if constexpr (sizeof(T) == sizeof(double)) {
    // A complex float moves as a double does.
    set.d.copy({reinterpret_cast<const double*>(from.data), from.row_stride, from.column_stride},
               rows, columns, reinterpret_cast<double*>(to), ld);
  } else if (from.row_stride == 1) {
    set.d.copy({parts_of(from.data), 1, 2 * from.column_stride}, 2 * rows, columns, parts_of(to),
               2 * ld);
  } else {
    const View<const T> source = from;
    for (Index j = 0; j < columns; ++j)
      for (Index i = 0; i < rows; ++i)
        __builtin_memcpy(to + i + j * ld, source.at(i, j), sizeof(T));
  }
}

// to = alpha * from, perhaps conjugated. With alpha 0, `from` is not read. Sizes may be 0.
template <class T>
void copy_scaled(const KernelSet& set, View<const T> from, Index rows, Index columns, T alpha,
                 bool conjugated, T* to, Index ld);

// The same where the result begins at the same address as `from`.
template <class T>
void copy_in_place(const KernelSet& set, View<T> from, Index rows, Index columns, T alpha,
                   bool conjugated, Index ld);

// Moves the elements of such a copy with no memory to spare, slowly.
template <class T>
void permute_in_place(View<T> from, Index rows, Index columns, Index ld);

}  // namespace kerf
