// Fills a set's table with the generic kernels, around its own microkernels.
#pragma once

#include "kernel/gemm_kernels.h"
#include "kernel/generic/gemm/dot.h"
#include "kernel/generic/gemm/merge.h"
#include "kernel/generic/gemm/outer.h"
#include "kernel/generic/gemm/pack_complex.h"
#include "kernel/generic/panel/triangular.h"
#include "kernel/generic/vector/level2.h"

namespace kerf::KERF_SET {

template <class T>
using Microkernel = void(const Strip<T>&);

template <class T>
constexpr TypedKernels<T> kTypedKernels = {.dot = vector_dot<T>,
                                           .axpy = axpy<T>,
                                           .axpby = axpby<T>,
                                           .scal = scal<T>,
                                           .iamax = iamax<T>,
                                           .multiply = multiply<T>,
                                           .gemv_t = gemv_t<T>,
                                           .symv = symv<T>,
                                           .update = update<T>,
                                           .triangular = triangular<T>,
                                           .triangular_panel = triangular_panel<T>,
                                           .panel_vectors = kPanelVectors<T>};

// The microkernels' tile is kVectors × kNr, on panels `kc` deep.
template <class T, int kVectors, int kNr>
constexpr Kernels<T> make_kernels(Index kc, Microkernel<T>* packed, Microkernel<T>* strided) {
  constexpr int kMr = kVectors * kLanes<T>;
  return {.blocking = {.lanes = kLanes<T>, .mr = kMr, .nr = kNr, .kc = kc},
          .packed_strip = packed,
          .strided_strip = strided,
          .outer = outer<T>,
          .panels_abreast = panels_abreast<T, kVectors>,
          .dot = dot<T>,
          .pack = pack<T, kMr, kNr>,
          .copy = copy<T>,
          .merge = merge<T>,
          .expand = expand<T>,
          .split = split<T>,
          .vectors = {asum<T>, sum_of_squares<T>, dot_in_double<T>, rotate<T>, swap<T>},
          .on_real = kTypedKernels<T>,
          .on_complex = kTypedKernels<Complex<T>>};
}

}  // namespace kerf::KERF_SET
