// Makes a set's tables for the narrow types. Its tile of words is sgemm's: kTileVectors high and
// kTileColumns wide.
#pragma once

#include "kernel/context.h"
#include "kernel/dots.h"
#include "kernel/generic/narrow/bfloat16.h"
#include "kernel/generic/narrow/pack.h"
#include "kernel/generic/narrow/tiles.h"

namespace kerf::KERF_SET {

extern const Context kContext;

constexpr const GemmKernels<float>* kSgemmKernels = &std::get<0>(kContext.gemm_tables);

constexpr Blocking kWordBlocking{kLanes<Slot>, kTileVectors* kLanes<Slot>, kTileColumns};

// Only what the engine calls on a general product in outer-product form.
template <class Sums, class Kernels = GemmKernels<typename Sums::Sum>>
consteval Kernels word_kernels(typename Kernels::Microkernel* packed_b,
                               typename Kernels::Microkernel* strided_b) {
  return {.blocking = kWordBlocking,
          .packed_b = packed_b,
          .strided_b = strided_b,
          .outer = outer_in_words<Sums, kTileVectors, kTileColumns>};
}

// For an operand in format A. Dot products take it as DotA, and its partner as DotB.
template <class A, class DotA = A, class DotB = A, class Sum = typename A::Sum>
consteval NarrowKernels<Sum> narrow_kernels(const GemmKernels<Sum>* widened) {
  using Packed = std::conditional_t<A::kWidening == 1, Format<FloatSums, A::kEach, 1>, A>;
  using Kept = std::conditional_t<A::kWidensHalves, Unwidened<A>, Format<FloatSums, A::kEach, 1>>;
  return {.packing = {.blocking = kWordBlocking,
                      .widening = A::kWidening,
                      .pack = pack_narrow<Packed, kTileColumns>,
                      .pack_lines = pack_lines<Packed>,
                      .interleave = pack_narrow<Kept, kTileColumns>,
                      .widen = widen_panel<Packed, kWordBlocking.mr>},
          .widened = widened,
          .outer = outer_in_narrow_panels<A, kTileVectors, kTileColumns>,
          .dot = narrow_dot<DotA, DotB>};
}

using FloatKernels = NarrowKernels<float>;
using IntegerKernels = NarrowKernels<std::int32_t>;

// For a set that widens both kinds of float, in these formats, for sgemm's microkernel.
template <class Brain, class HalfPrecision>
const FloatKernels& widening_floats(NarrowType type) {
  static constexpr FloatKernels kBrain = narrow_kernels<Brain>(kSgemmKernels),
                                kHalf = narrow_kernels<HalfPrecision>(kSgemmKernels);
  return type == NarrowType::kBfloat16 ? kBrain : kHalf;
}

// The kernels for each type of A, where they all add integers.
struct ByteKernels {
  IntegerKernels signed_a, unsigned_a, seven_bits;

  const IntegerKernels& of(NarrowType type) const {
    if (type == NarrowType::kSevenBits) return seven_bits;
    return type == NarrowType::kSigned ? signed_a : unsigned_a;
  }
};

consteval NarrowTables narrow_tables(const FloatKernels& (*of_floats)(NarrowType),
                                     const IntegerKernels& (*of_integers)(NarrowType)) {
  return {of_floats,
          of_integers,
          merge_integers,
          {{to_bfloat16s<float>, from_bfloat16s<float>},
           {to_bfloat16s<double>, from_bfloat16s<double>}}};
}

}  // namespace kerf::KERF_SET
