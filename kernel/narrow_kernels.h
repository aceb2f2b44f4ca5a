// The kernels for gemm in the narrow types, whose sums are floats or 32-bit integers.
//
// Two or four elements that follow one another along k make a word. A dot instruction multiplies
// such words as they are. Without one, each is widened to two: floats, or pairs of 16-bit integers.
// Either way the engine sees a product of words, and runs it as it does sgemm.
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

// Any 32 bits. Only a type's own kernels do arithmetic on them.
using Word = float;

// A, or the transpose of B: a matrix of rows × k, with strides in bytes.
using NarrowView = View<const char>;

// Both operands have contiguous rows, of at least one vector. k counts elements.
struct NarrowDot {
  Index m, n, k;
  float alpha, beta;
  NarrowView a, b;
  View<Word> c;
};

// For an operand of one type. With integers, alpha must be 1, and beta 0 or 1.
struct NarrowKernels {
  // k counts elements, and zeros fill the last word. `width` is nr or whole vectors, and copies of
  // the last row fill its vector.
  using Pack = void(const NarrowView& from, Index rows, Index k, Index width, Word* to);

  Index widening;                    // The words that each becomes: 2, or 1 for a dot instruction.
  const GemmKernels<Word>* widened;  // What multiplies those.

  Pack* pack;        // Into widened panels.
  Pack* pack_lines;  // From contiguous rows into widened ones, `width` apart.
  Pack* interleave;  // Into narrow panels, as weights are kept.
  // Some rows of a narrow panel of mr, which is so many words deep, into a widened one.
  void (*widen)(const Word* from, Index rows, Index depth, Index width, Word* to);

  // These two widen A in registers, as it streams past a few columns. For the first, A is narrow
  // panels, and B and k are widened.
  void (*outer)(const DirectGemm<Word>&);
  void (*dot)(const NarrowDot&);
};

// C = round(alpha * (sums + row_terms + column_terms) + beta * C + offsets). C has contiguous
// columns, and the other strides may be 0. Additions of integers wrap, and the rounding saturates.
struct IntegerMerge {
  Index m, n;
  float alpha, beta;
  View<const std::int32_t> sums, row_terms, column_terms, offsets;
  View<std::int32_t> c;

  // For a block of C, and its own sums.
  KERF_INLINE IntegerMerge part(View<const Word> words, Range rows, Range columns) const {
    const Index i = rows.begin, j = columns.begin;
    return {
        rows.size(),
        columns.size(),
        alpha,
        beta,
        {reinterpret_cast<const std::int32_t*>(words.data), words.row_stride, words.column_stride},
        row_terms.from(i, j),
        column_terms.from(i, j),
        offsets.from(i, j),
        c.from(i, j)};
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
  const NarrowKernels& (*of)(NarrowType);
  void (*merge_integers)(const IntegerMerge&);
  std::tuple<Bfloat16Conversions<float>, Bfloat16Conversions<double>> conversions;
};

}  // namespace kerf
