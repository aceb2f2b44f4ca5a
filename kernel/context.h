// All that the driver knows about a CPU: one kernel set's tables and tuning. Each set defines one
// context, and every routine of the driver takes it as its first argument.
#pragma once

#include <tuple>

#include "kernel/narrow_kernels.h"
#include "kernel/panel_kernels.h"
#include "kernel/point_kernels.h"
#include "kernel/spectral_kernels.h"
#include "kernel/strided_kernels.h"
#include "kernel/vector_kernels.h"

namespace kerf {

// Tables are found by type, so asking for one that no set has does not compile.
template <template <class> class Table>
using ForEachType =
    std::tuple<Table<float>, Table<double>, Table<Complex<float>>, Table<Complex<double>>>;

using PointTables = ForEachType<PointKernels>;
using StridedTables = ForEachType<StridedKernels>;

struct Context {
  const char* name;
  Tuning tuning;
  ForEachType<GemmKernels> gemm_tables;
  ForEachType<CopyKernels> copy_tables;
  ForEachType<VectorKernels> vector_tables;
  ForEachType<PanelKernels> panel_tables;
  // A set may borrow these three.
  const PointTables* point_tables;
  const StridedTables* strided_tables;
  const SpectralKernels* spectral;
  const NarrowTables* narrow;

  template <class T>
  const GemmKernels<T>& gemm() const {
    return std::get<GemmKernels<T>>(gemm_tables);
  }
  template <class T>
  const CopyKernels<T>& copies() const {
    return std::get<CopyKernels<T>>(copy_tables);
  }
  template <class T>
  const VectorKernels<T>& vectors() const {
    return std::get<VectorKernels<T>>(vector_tables);
  }
  template <class T>
  const PanelKernels<T>& panels() const {
    return std::get<PanelKernels<T>>(panel_tables);
  }
  template <class T>
  const PointKernels<T>& points() const {
    return std::get<PointKernels<T>>(*point_tables);
  }
  template <class T>
  const StridedKernels<T>& strided() const {
    return std::get<StridedKernels<T>>(*strided_tables);
  }
};

}  // namespace kerf
