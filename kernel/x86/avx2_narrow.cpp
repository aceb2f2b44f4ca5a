// The avx2 set's narrow types. Bytes take the dot instruction of AVX-VNNI where the CPU has it.
#include "kernel/x86/avx2.h"

#include "kernel/x86/narrow.h"

namespace kerf::avx2 {
namespace {

KERF_X86_WORD_KERNELS(kPairs, IntegerSums, kerf_avx2_pairs_2x6)
KERF_X86_WORD_KERNELS(kSevenBits, SevenBitSums, kerf_avx2_s8u7_2x6)
KERF_X86_WORD_KERNELS(kSignedA, ByteDots<true>, kerf_avx2_s8u8_2x6)
KERF_X86_WORD_KERNELS(kUnsignedA, ByteDots<false>, kerf_avx2_u8s8_2x6)

const IntegerKernels& integer_kernels(NarrowType type) {
  static constexpr ByteKernels kWidened = widening_byte_kernels(&kPairs, &kSevenBits),
                               kDots = dotting_byte_kernels(&kSignedA, &kUnsignedA);
  return (uses_dots(kVexByteDots) ? kDots : kWidened).of(type);
}

}  // namespace

extern constinit const NarrowTables kNarrowTables =
    narrow_tables(widening_floats<Bfloat16, Float16>, integer_kernels);

}  // namespace kerf::avx2
