// Fills a set's table with the generic kernels, around its own microkernels.
#pragma once

#include "kernel/generic/dot.h"
#include "kernel/generic/outer.h"
#include "kernel/generic/pack.h"
#include "kernel/kernels.h"

namespace kerf::KERF_SET {

template <class T>
using Microkernel = void(const Strip<T>&);

// The microkernels' tile is kVectors × kNr, on panels `kc` deep.
template <class T, int kVectors, int kNr>
constexpr Kernels<T> make_kernels(Index kc, Microkernel<T>* packed, Microkernel<T>* strided) {
  constexpr int kMr = kVectors * kLanes<T>;
  return {.tiling = {.lanes = kLanes<T>, .mr = kMr, .nr = kNr, .kc = kc},
          .packed_strip = packed,
          .strided_strip = strided,
          .outer = outer<T>,
          .paired_panels = paired_panels<T, kVectors>,
          .dot = dot<T>,
          .pack = pack<T, kMr, kNr>,
          .copy = copy<T>,
          .merge = merge<T>};
}

}  // namespace kerf::KERF_SET
