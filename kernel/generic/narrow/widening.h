// The kernels for integers of a set that has no microkernel for them in assembly.
#pragma once

#include "kernel/generic/narrow/table.h"

namespace kerf::KERF_SET {

// A microkernel made of direct tiles.
template <class Sums>
void multiply_strip_of_words(const Strip<std::int32_t>& s) {
  constexpr Index kMr = kWordBlocking.mr;
  const DirectGemm<std::int32_t> p{.m = s.tiles * kMr,
                                   .n = kTileColumns,
                                   .k = s.k,
                                   .alpha = s.alpha,
                                   .beta = s.beta,
                                   .a = {s.a, 1, kMr},
                                   .b = s.b,
                                   .c = {s.c, 1, s.ldc}};
  word_tiles<Format<Sums, kWordBytes, 1>, kTileVectors, kTileColumns>(p, 0, s.k);
}

template <class Sums>
constexpr GemmKernels<std::int32_t> kTiledWordKernels =
    word_kernels<Sums>(multiply_strip_of_words<Sums>, multiply_strip_of_words<Sums>);

template <bool kSigned>
constexpr IntegerKernels kWidenedBytes =
    narrow_kernels<Bytes<kSigned>, Bytes<kSigned>, Bytes<!kSigned>>(
        &kTiledWordKernels<IntegerSums>);

inline const IntegerKernels& widening_integers(NarrowType type) {
  return type == NarrowType::kUnsigned ? kWidenedBytes<false> : kWidenedBytes<true>;
}

}  // namespace kerf::KERF_SET
