// The avx512 set's narrow types: by the dot instructions of BF16 and VNNI where the CPU has them,
// and otherwise widened. They are written as assembly, so that the compiler uses them nowhere else.
#include "kernel/x86/avx512.h"

#include "kernel/x86/narrow.h"

namespace kerf::avx512 {

struct Bfloat16Dots : FloatSums {
  KERF_INLINE static Words add_products(Words a, Words b, Words sum) {
    asm("vdpbf16ps %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
    return sum;
  }
};

namespace {

KERF_X86_WORD_KERNELS(kPairs, IntegerSums, kerf_avx512_pairs_3x8)
KERF_X86_WORD_KERNELS(kSevenBits, SevenBitSums, kerf_avx512_s8u7_3x8)
KERF_X86_WORD_KERNELS(kBfloat16, Bfloat16Dots, kerf_avx512_bf16_3x8)
KERF_X86_WORD_KERNELS(kSignedA, ByteDots<true>, kerf_avx512_s8u8_3x8)
KERF_X86_WORD_KERNELS(kUnsignedA, ByteDots<false>, kerf_avx512_u8s8_3x8)

const FloatKernels& float_kernels(NarrowType type) {
  static constexpr FloatKernels kDots = narrow_kernels<Format<Bfloat16Dots, 2, 1>>(&kBfloat16);
  if (type == NarrowType::kBfloat16 && uses_dots(kBfloat16Dots)) return kDots;
  return widening_floats<Bfloat16, Float16>(type);
}

const IntegerKernels& integer_kernels(NarrowType type) {
  static constexpr ByteKernels kWidened = widening_byte_kernels(&kPairs, &kSevenBits),
                               kDots = dotting_byte_kernels(&kSignedA, &kUnsignedA);
  return (uses_dots(kByteDots) ? kDots : kWidened).of(type);
}

}  // namespace

extern constinit const NarrowTables kNarrowTables = narrow_tables(float_kernels, integer_kernels);

}  // namespace kerf::avx512
