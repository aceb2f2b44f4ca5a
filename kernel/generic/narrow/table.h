// Makes a set's tables for the narrow types. Its tile of words is sgemm's: kTileVectors high and
// kTileColumns wide.
#pragma once

#include "kernel/context.h"
#include "kernel/generic/narrow/bfloat16.h"
#include "kernel/generic/narrow/pack.h"
#include "kernel/generic/narrow/tiles.h"

namespace kerf::KERF_SET {

extern const Context kContext;

constexpr const GemmKernels<float>* kSgemmKernels = &std::get<0>(kContext.gemm_tables);

// Only what the engine calls on a general product in outer-product form.
template <class Sums>
consteval GemmKernels<Word> word_kernels(GemmKernels<Word>::Microkernel* packed_b,
                                         GemmKernels<Word>::Microkernel* strided_b) {
  return {.blocking = {kLanes<Word>, kTileVectors * kLanes<Word>, kTileColumns},
          .packed_b = packed_b,
          .strided_b = strided_b,
          .outer = outer_in_words<Sums, kTileVectors, kTileColumns>};
}

// For an operand in format A. Dot products take it as DotA, and its partner as DotB.
template <class A, class DotA = A, class DotB = A>
consteval NarrowKernels narrow_kernels(const GemmKernels<Word>* widened) {
  using Packed = std::conditional_t<A::kWidening == 1, Format<FloatSums, A::kEach, 1>, A>;
  using Kept = std::conditional_t<A::kWidensHalves, Unwidened<A>, Format<FloatSums, A::kEach, 1>>;
  return {.widening = A::kWidening,
          .widened = widened,
          .pack = pack_narrow<Packed, kTileColumns>,
          .pack_lines = pack_lines<Packed>,
          .interleave = pack_narrow<Kept, kTileColumns>,
          .widen = widen_panel<Packed, kTileVectors * kLanes<Word>>,
          .outer = outer_in_narrow_panels<A, kTileVectors, kTileColumns>,
          .dot = narrow_dot<DotA, DotB>};
}

consteval NarrowTables narrow_tables(const NarrowKernels& (*of)(NarrowType)) {
  return {of,
          merge_integers,
          {{to_bfloat16s<float>, from_bfloat16s<float>},
           {to_bfloat16s<double>, from_bfloat16s<double>}}};
}

}  // namespace kerf::KERF_SET
