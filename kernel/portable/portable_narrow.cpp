// The portable set's narrow types, all of which it widens.
#include "kernel/portable/portable.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace kerf::portable {

// In each word, the sum of the two products of 16-bit integers.
KERF_INLINE Simd<float> multiply_pairs(Simd<float> a, Simd<float> b) {
#ifdef __SSE2__
  return _mm_castsi128_ps(_mm_madd_epi16(_mm_castps_si128(a), _mm_castps_si128(b)));
#else
  const auto half = [](Simd<float> words, int shift) {
    return __builtin_bit_cast(Simd<int>, __builtin_bit_cast(Simd<unsigned>, words) << shift) >> 16;
  };
  return __builtin_bit_cast(Simd<float>, half(a, 0) * half(b, 0) + half(a, 16) * half(b, 16));
#endif
}

}  // namespace kerf::portable

#include "kernel/generic/narrow/table.h"

namespace kerf::portable {
namespace {

void multiply_strip(const Strip<Word>& s) {
  constexpr Index kMr = Index{kTileVectors} * kLanes<Word>;
  const DirectGemm<Word> p{s.tiles * kMr, kTileColumns,  s.k, s.alpha,
                           s.beta,        {s.a, 1, kMr}, s.b, {s.c, 1, s.ldc}};
  word_tiles<Format<IntegerSums, sizeof(Word), 1>, kTileVectors, kTileColumns>(p, 0, s.k);
}

constexpr GemmKernels<Word> kPairs = word_kernels<IntegerSums>(multiply_strip, multiply_strip);

const NarrowKernels& kernels_of(NarrowType type) {
  static constexpr NarrowKernels kByType[] = {
      narrow_kernels<Bfloat16>(kSgemmKernels), narrow_kernels<Float16InSoftware>(kSgemmKernels),
      narrow_kernels<Bytes<true>, Bytes<true>, Bytes<false>>(&kPairs),
      narrow_kernels<Bytes<false>, Bytes<false>, Bytes<true>>(&kPairs)};
  return kByType[static_cast<int>(type == NarrowType::kSevenBits ? NarrowType::kSigned : type)];
}

}  // namespace

extern constinit const NarrowTables kNarrowTables = narrow_tables(kernels_of);

}  // namespace kerf::portable
