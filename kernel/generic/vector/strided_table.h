// Makes a set's tables for strided vectors, unless it borrows another's.
#pragma once

#include "kernel/context.h"
#include "kernel/generic/panel/rotations.h"
#include "kernel/generic/vector/level1.h"

namespace kerf::KERF_SET {

template <class T>
constexpr StridedKernels<T> kStridedKernels = {
    .dot = vector_dot<T, Strided>,
    .axpy = axpy<T, Strided>,
    .axpby = axpby<T, Strided>,
    .scal = scal<T, Strided>,
    .scal_by_real = scal<T, Strided, Real<T>>,
    .rot = rot<T, Strided>,
    .swap = swap<T, Strided>,
    .copy = copy_vector<T, Strided>,
    .asum = asum<T, Strided>,
    .sum_of_squares = sum_of_squares<T, Strided>,
    .search = {strided_search<Extreme::kLargest, T>, strided_search<Extreme::kSmallest, T>},
    .rotate_rows = rotate_rows<T>};

consteval StridedTables strided_tables() {
  return {kStridedKernels<float>, kStridedKernels<double>, kStridedKernels<Complex<float>>,
          kStridedKernels<Complex<double>>};
}

}  // namespace kerf::KERF_SET
