// Makes a set's context from the generic kernels and its own microkernels.
#pragma once

#include "kernel/context.h"
#include "kernel/generic/gemm/dot.h"
#include "kernel/generic/gemm/merge.h"
#include "kernel/generic/gemm/outer.h"
#include "kernel/generic/gemm/pack_complex.h"
#include "kernel/generic/panel/cholesky.h"
#include "kernel/generic/panel/lu.h"
#include "kernel/generic/panel/reductions.h"
#include "kernel/generic/panel/reflectors.h"
#include "kernel/generic/panel/rotations.h"
#include "kernel/generic/panel/small_lu.h"
#include "kernel/generic/panel/triangular.h"
#include "kernel/generic/vector/moduli.h"
#include "kernel/generic/vector/rank_update.h"
#include "kernel/generic/vector/trxv.h"
#include "kernel/limits.h"

namespace kerf::KERF_SET {

// What a set brings for one precision. Its tile is kVectors vectors high and kNr columns wide.
template <class T, int kVectors, int kNr, Index kKc>
struct Microkernels {
  static constexpr int kMr = kVectors * kLanes<T>;

  typename GemmKernels<T>::Microkernel *packed_b, *strided_b;

  consteval GemmKernels<T> gemm_kernels() const {
    return {.blocking = checked_blocking<T, Blocking{kLanes<T>, kMr, kNr, kKc}>(),
            .packed_b = packed_b,
            .strided_b = strided_b,
            .outer = outer<T>,
            .panels_abreast = panels_abreast<T, kVectors>,
            .dot = dot<T>,
            .merge = merge<T>};
  }
  consteval CopyKernels<T> copy_kernels() const { return {copy<T>, pack<T, kMr, kNr>}; }
};

template <class R>
constexpr CopyKernels<Complex<R>> kComplexCopyKernels = {copy_complex<R>, expand<R>, split<R>};

template <class T>
constexpr VectorKernels<T> kVectorKernels = {
    .dot = vector_dot<T, Pointer>,
    .axpy = axpy<T, Pointer>,
    .axpby = axpby<T, Pointer>,
    .scal = scal<T, Pointer>,
    .search = {search<Extreme::kLargest, T>, search<Extreme::kSmallest, T>},
    .largest_modulus = largest_modulus<T>,
    .add_moduli = add_moduli<T>,
    .asum = asum<Real<T>, Pointer>,
    .sum_of_squares = sum_of_squares<Real<T>, Pointer>,
    .rot = rot<Real<T>, Pointer>,
    .swap = swap<Real<T>, Pointer>,
    .copy = copy_vector<Real<T>, Pointer>,
    .dot_in_double = dot_in_double,
    .gemv_n = gemv_n<T>,
    .gemv_t = gemv_t<T>,
    .symv = symv<T>,
    .ger = ger<T>,
    .trxv = trxv<T>};

template <class T>
constexpr PanelKernels<T> kPanelKernels = {.lanes = kLanes<T>,
                                           .most_vectors = kPanelVectors,
                                           .trxm = trxm_in_panels<T>,
                                           .lu = lu_panel<T>,
                                           .small_lu = kIsCompact ? nullptr : small_lu<T>,
                                           .cholesky = cholesky_panel<T>,
                                           .reflect = reflect_panel<T>,
                                           .reflect_rows = reflect_rows<T>,
                                           .tridiagonal = tridiagonal_pass<T>,
                                           .bidiagonal = bidiagonal_pass<T>,
                                           .rotate_columns = rotate_columns<Real<T>>};

// The tables that a set compiles apart.
extern const PointTables kPointTables;
extern const StridedTables kStridedTables;
extern const SpectralKernels kSpectralKernels;
extern const NarrowTables kNarrowTables;

template <Tuning kTuning, class Single, class Double>
consteval Context make_context(const char* name, Single s, Double d,
                               const StridedTables& strided = kStridedTables,
                               const PointTables& points = kPointTables,
                               const SpectralKernels& spectral = kSpectralKernels) {
  using C = Complex<float>;
  using Z = Complex<double>;
  return {
      name,
      checked_tuning<kTuning, kPanelVectors * kVectorBytes>(),
      {s.gemm_kernels(),
       d.gemm_kernels(),
       {outer<C>, dot<C>, merge_three<float>},
       {outer<Z>, dot<Z>, merge_three<double>}},
      {s.copy_kernels(), d.copy_kernels(), kComplexCopyKernels<float>, kComplexCopyKernels<double>},
      {kVectorKernels<float>, kVectorKernels<double>, kVectorKernels<C>, kVectorKernels<Z>},
      {kPanelKernels<float>, kPanelKernels<double>, kPanelKernels<C>, kPanelKernels<Z>},
      &points,
      &strided,
      &spectral,
      &kNarrowTables};
}

}  // namespace kerf::KERF_SET
