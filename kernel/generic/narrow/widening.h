// The narrow kernels of a set with no dot instructions, and no microkernel for integers.
#pragma once

#include "kernel/generic/narrow/table.h"

namespace kerf::KERF_SET {

inline void multiply_strip_of_pairs(const Strip<Word>& s) {
  constexpr Index kMr = Index{kTileVectors} * kLanes<Word>;
  const DirectGemm<Word> p{s.tiles * kMr, kTileColumns,  s.k, s.alpha,
                           s.beta,        {s.a, 1, kMr}, s.b, {s.c, 1, s.ldc}};
  word_tiles<Format<IntegerSums, sizeof(Word), 1>, kTileVectors, kTileColumns>(p, 0, s.k);
}

template <class HalfPrecision>
const NarrowKernels& widening_kernels_of(NarrowType type) {
  static constexpr GemmKernels<Word> kPairs =
      word_kernels<IntegerSums>(multiply_strip_of_pairs, multiply_strip_of_pairs);
  static constexpr NarrowKernels kByType[] = {
      narrow_kernels<Bfloat16>(kSgemmKernels), narrow_kernels<HalfPrecision>(kSgemmKernels),
      narrow_kernels<Bytes<true>, Bytes<true>, Bytes<false>>(&kPairs),
      narrow_kernels<Bytes<false>, Bytes<false>, Bytes<true>>(&kPairs)};
  return kByType[static_cast<int>(type == NarrowType::kSevenBits ? NarrowType::kSigned : type)];
}

}  // namespace kerf::KERF_SET
