// The avx2 set's narrow types.
#include "kernel/x86/avx2.h"

#include "kernel/x86/narrow.h"

namespace kerf::avx2 {
namespace {

KERF_X86_WORD_KERNELS(kPairs, IntegerSums, kerf_avx2_pairs_2x6)
KERF_X86_WORD_KERNELS(kSevenBits, SevenBitSums, kerf_avx2_s8u7_2x6)

const NarrowKernels& kernels_of(NarrowType type) {
  static constexpr NarrowKernels kByType[] = {
      narrow_kernels<Bfloat16>(kSgemmKernels), narrow_kernels<Float16>(kSgemmKernels),
      widening_byte_kernels<true>(&kPairs), widening_byte_kernels<false>(&kPairs),
      narrow_kernels<Format<SevenBitSums, 1, 1>>(&kSevenBits)};
  return kByType[static_cast<int>(type)];
}

}  // namespace

extern constinit const NarrowTables kNarrowTables = narrow_tables(kernels_of);

}  // namespace kerf::avx2
