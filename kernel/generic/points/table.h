// Makes a set's tables for points, unless it borrows another's.
#pragma once

#include "kernel/context.h"
#include "kernel/generic/points/map.h"
#include "kernel/generic/points/sums.h"
#include "kernel/generic/points/triangle.h"

namespace kerf::KERF_SET {

template <class T>
constexpr PointKernels<T> kPointKernels = {
    .lanes = kLanes<T>, .map = map_points<T>, .sum = sum_over_points<T>, .trxm = trxm_of_points<T>};

consteval PointTables point_tables() {
  return {kPointKernels<float>, kPointKernels<double>, kPointKernels<Complex<float>>,
          kPointKernels<Complex<double>>};
}

}  // namespace kerf::KERF_SET
