// Makes a set's tables for points and strided vectors, unless it borrows another's.
#pragma once

#include "kernel/context.h"
#include "kernel/generic/panel/rotations.h"
#include "kernel/generic/points/map.h"
#include "kernel/generic/points/sums.h"
#include "kernel/generic/points/triangle.h"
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

template <class T>
constexpr PointKernels<T> kPointKernels = {.lanes = kLanes<T>,
                                           .map = map_points<T>,
                                           .sum = sum_over_points<T>,
                                           .trxm = trxm_of_points<T>,
                                           .strided = kStridedKernels<T>};

consteval PointTables point_tables() {
  return {kPointKernels<float>, kPointKernels<double>, kPointKernels<Complex<float>>,
          kPointKernels<Complex<double>>};
}

}  // namespace kerf::KERF_SET
