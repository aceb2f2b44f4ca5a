// The kernels for gemm in the narrow types, whose sums are floats or 32-bit integers.
//
// Two or four elements that follow one another along k make a word. A dot instruction multiplies
// such words as they are. Without one, each is widened to two: floats, or pairs of 16-bit integers.
// Either way the engine sees a product of words, and runs it as it does sgemm. It takes them to be
// of the type of the sums, as which the microkernels address them.
#pragma once

#include <tuple>

#include "kernel/gemm_kernels.h"

namespace kerf {

// A signed A multiplies an unsigned B, and the reverse.
enum class NarrowType {
  kBfloat16,
  kFloat16,
  kSigned,
  kUnsigned,
  kSevenBits,  // A signed A and an unsigned B, if no element of B is over 127.
};

KERF_INLINE constexpr bool is_integer(NarrowType type) { return type >= NarrowType::kSigned; }
KERF_INLINE constexpr Index bytes_of(NarrowType type) { return is_integer(type) ? 1 : 2; }

constexpr Index kWordBytes = 4;

// A, or the transpose of B: a matrix of rows × k, with strides in bytes.
using NarrowView = View<const char>;

// Both operands have contiguous rows, of at least one vector. k counts elements.
template <class Sum>
struct NarrowDot {
  Index m, n, k;
  Sum alpha, beta;
  NarrowView a, b;
  View<Sum> c;
};

// These only move the bits of an operand of one type.
struct NarrowPacking {
  // k counts elements, and zeros fill the last word. `width` is nr or whole vectors, and copies of
  // the last row fill its vector.
  using Pack = void(const NarrowView& from, Index rows, Index k, Index width, void* to);

  Blocking blocking;
  Index widening;  // The words that each becomes: 2, or 1 for a dot instruction.

  Pack* pack;        // Into widened panels.
  Pack* pack_lines;  // From contiguous rows into widened ones, `width` apart.
  Pack* interleave;  // Into narrow panels, as weights are kept.
  // Some rows of a narrow panel of mr, which is so many words deep, into a widened one.
  void (*widen)(const void* from, Index rows, Index depth, Index width, void* to);
};

// For an A of one type. Sum is float, or std::int32_t with an alpha of 1 and a beta of 0 or 1.
template <class Sum>
struct NarrowKernels {
  NarrowPacking packing;
  const GemmKernels<Sum>* widened;  // What multiplies widened words.

  // These two widen A in registers, as it streams past a few columns. For the first, A is narrow
  // panels, and B and k are widened.
  void (*outer)(const DirectGemm<Sum>&);
  void (*dot)(const NarrowDot<Sum>&);
};

// C = round(alpha * (sums + row_terms + column_terms) + beta * C + offsets). C has contiguous
// columns, and the other strides may be 0. Additions of integers wrap, and the rounding saturates.
struct IntegerMerge {
  Index m, n;
  float alpha, beta;
  View<const std::int32_t> sums, row_terms, column_terms, offsets;
  View<std::int32_t> c;

  // For a block of C, and its own sums.
  KERF_INLINE IntegerMerge part(View<const std::int32_t> own, Range rows, Range columns) const {
    const Index i = rows.begin, j = columns.begin;
    return {.m = rows.size(),
            .n = columns.size(),
            .alpha = alpha,
            .beta = beta,
            .sums = own,
            .row_terms = row_terms.from(i, j),
            .column_terms = column_terms.from(i, j),
            .offsets = offsets.from(i, j),
            .c = c.from(i, j)};
  }
};

// To the nearest bfloat16, with ties to even, and back. No flag is raised.
template <class T>
struct Bfloat16Conversions {
  void (*narrow)(Index n, Strided<const T> from, Strided<std::uint16_t> to);
  void (*widen)(Index n, Strided<const std::uint16_t> from, Strided<T> to);
};

struct NarrowTables {
  // The choice may follow the CPU's dot instructions.
  const NarrowKernels<float>& (*of_floats)(NarrowType);
  const NarrowKernels<std::int32_t>& (*of_integers)(NarrowType);
  void (*merge_integers)(const IntegerMerge&);
  std::tuple<Bfloat16Conversions<float>, Bfloat16Conversions<double>> conversions;

  template <class Sum>
  KERF_INLINE const NarrowKernels<Sum>& of(NarrowType type) const {
    if constexpr (std::is_integral_v<Sum>) {
      return of_integers(type);
    } else {
      return of_floats(type);
    }
  }
  KERF_INLINE const NarrowPacking& packing_of(NarrowType type) const {
    return is_integer(type) ? of_integers(type).packing : of_floats(type).packing;
  }
};

}  // namespace kerf
