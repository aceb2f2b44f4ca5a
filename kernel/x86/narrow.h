// The narrow formats' x86 instructions, for the sets that have integer vectors.
#pragma once

#include "kernel/x86/simd.h"

namespace kerf::KERF_SET {

// clang-format off
// In each word, the sum of the two products of 16-bit integers.
KERF_INLINE __m256 multiply_pairs(__m256 a, __m256 b) { return _mm256_castsi256_ps(_mm256_madd_epi16(_mm256_castps_si256(a), _mm256_castps_si256(b))); }
KERF_INLINE __m256 widen_float16(__m128 halves) { return _mm256_cvtph_ps(_mm_castps_si128(halves)); }
KERF_INLINE __m256 widen_bytes(__m128 bytes, bool is_signed) { return _mm256_castsi256_ps(is_signed ? _mm256_cvtepi8_epi16(_mm_castps_si128(bytes)) : _mm256_cvtepu8_epi16(_mm_castps_si128(bytes))); }
#ifdef __AVX512F__
KERF_INLINE __m512 widen_bytes(__m256 bytes, bool is_signed) { return _mm512_castsi512_ps(is_signed ? _mm512_cvtepi8_epi16(_mm256_castps_si256(bytes)) : _mm512_cvtepu8_epi16(_mm256_castps_si256(bytes))); }
KERF_INLINE __m512 multiply_pairs(__m512 a, __m512 b) { return _mm512_castsi512_ps(_mm512_madd_epi16(_mm512_castps_si512(a), _mm512_castps_si512(b))); }
KERF_INLINE __m512 widen_float16(__m256 halves) { return _mm512_maskz_cvtph_ps(0xffff, _mm256_castps_si256(halves)); }
#endif
// clang-format on

}  // namespace kerf::KERF_SET

#include "kernel/generic/narrow/table.h"

// AVX-VNNI has the same instruction as AVX-512, in the older encoding.
#ifdef __AVX512F__
#define KERF_BYTE_DOTS "vpdpbusd"
#else
#define KERF_BYTE_DOTS "%{vex%} vpdpbusd"
#endif

namespace kerf::KERF_SET {

// Quicker than Bytes for dot products, whose operands need no arranging.
template <bool kSigned>
struct BytesInHalves : InHalves<BytesInHalves<kSigned>, IntegerSums, 1> {
  KERF_INLINE static Words widened(Half<Words> bytes) { return widen_bytes(bytes, kSigned); }
};

// Each word is four bytes, and those of B have seven bits. Then no sum of two products saturates.
struct SevenBitSums : IntegerSums {
  KERF_INLINE static Words add_products(Words a, Words b, Words sum) {
    static constexpr Simd<short> kOnes = Simd<short>{} + 1;
    Words products;
    asm("vpmaddubsw %1, %2, %0\n\tvpmaddwd %3, %0, %0"
        : "=&v"(products)
        : "v"(a), "v"(b), "m"(kOnes));
    return add(sum, products);
  }
};

// Without a dot instruction.
consteval ByteKernels widening_byte_kernels(const GemmKernels<std::int32_t>* pairs,
                                            const GemmKernels<std::int32_t>* seven_bits) {
  return {narrow_kernels<Bytes<true>, BytesInHalves<true>, BytesInHalves<false>>(pairs),
          narrow_kernels<Bytes<false>, BytesInHalves<false>, BytesInHalves<true>>(pairs),
          narrow_kernels<Format<SevenBitSums, 1, 1>>(seven_bits)};
}

// Each word is four bytes, which the instruction multiplies as they are. It is written as assembly,
// so that the compiler uses it nowhere else.
template <bool kSignedA>
struct ByteDots : IntegerSums {
  KERF_INLINE static Words add_products(Words a, Words b, Words sum) {
    asm(KERF_BYTE_DOTS " %2, %1, %0" : "+v"(sum) : "v"(kSignedA ? b : a), "v"(kSignedA ? a : b));
    return sum;
  }
};

consteval ByteKernels dotting_byte_kernels(const GemmKernels<std::int32_t>* signed_a,
                                           const GemmKernels<std::int32_t>* unsigned_a) {
  const IntegerKernels first = narrow_kernels<Format<ByteDots<true>, 1, 1>>(signed_a);
  return {first, narrow_kernels<Format<ByteDots<false>, 1, 1>>(unsigned_a), first};
}

// Defines `name`, the kernels of an arithmetic whose microkernels are in the assembly.
#define KERF_X86_WORD_KERNELS(name, Sums, prefix)                                   \
  extern "C" GemmKernels<Sums::Sum>::Microkernel prefix##_packed, prefix##_strided; \
  constexpr auto name = word_kernels<Sums>(prefix##_packed, prefix##_strided);

}  // namespace kerf::KERF_SET
