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

template <bool kSignedA>
struct ByteDots : IntegerSums {
  KERF_INLINE static Words add_products(Words a, Words b, Words sum) {
    asm("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(kSignedA ? b : a), "v"(kSignedA ? a : b));
    return sum;
  }
};

namespace {

KERF_X86_WORD_KERNELS(kPairs, IntegerSums, kerf_avx512_pairs_3x8)
KERF_X86_WORD_KERNELS(kSevenBits, SevenBitSums, kerf_avx512_s8u7_3x8)
KERF_X86_WORD_KERNELS(kBfloat16, Bfloat16Dots, kerf_avx512_bf16_3x8)
KERF_X86_WORD_KERNELS(kSignedA, ByteDots<true>, kerf_avx512_s8u8_3x8)
KERF_X86_WORD_KERNELS(kUnsignedA, ByteDots<false>, kerf_avx512_u8s8_3x8)

const NarrowKernels& kernels_of(NarrowType type) {
  static constexpr NarrowKernels kWidened[] = {
      narrow_kernels<Bfloat16>(kSgemmKernels), narrow_kernels<Float16>(kSgemmKernels),
      widening_byte_kernels<true>(&kPairs), widening_byte_kernels<false>(&kPairs),
      narrow_kernels<Format<SevenBitSums, 1, 1>>(&kSevenBits)};
  static constexpr NarrowKernels kDots[] = {
      narrow_kernels<Format<Bfloat16Dots, 2, 1>>(&kBfloat16), kWidened[1],
      narrow_kernels<Format<ByteDots<true>, 1, 1>>(&kSignedA),
      narrow_kernels<Format<ByteDots<false>, 1, 1>>(&kUnsignedA),
      narrow_kernels<Format<ByteDots<true>, 1, 1>>(&kSignedA)};
  const unsigned needed = is_integer(type) ? x86::kByteDots : x86::kBfloat16Dots;
  return ((x86::dots_in_use() & needed) != 0 ? kDots : kWidened)[static_cast<int>(type)];
}

}  // namespace

extern constinit const NarrowTables kNarrowTables = narrow_tables(kernels_of);

}  // namespace kerf::avx512
