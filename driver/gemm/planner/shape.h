// All that the planner may know about a product: its sizes and storage, in real numbers.
#pragma once

#include <bit>

#include "driver/gemm/product.h"
#include "kernel/context.h"

namespace kerf {

// How A, or the transpose of B, lies in memory. Either is a matrix of rows × k.
struct Storage {
  bool along_k;  // Its rows are contiguous. Otherwise its columns are.
  Index stride;  // From one such row or column to the next.
  bool prepacked = false;
  bool must_pack = false;  // It is a real, general matrix only once it is packed.

  // Whether the outer-product form can take it as A where it lies.
  bool has_columns() const { return !along_k && !prepacked && !must_pack; }
};

// How many SIMD vectors it takes to hold so many elements.
KERF_INLINE Index vectors_for(Index elements, Index lanes) {
  return (elements + lanes - 1) >> std::countr_zero(static_cast<unsigned>(lanes));
}

struct Shape {
  Index m, n, k;
  Storage a, b;
  Index element_bytes;
  Blocking blocking;
  const Tuning* tuning;
  Uplo uplo = Uplo::kAll;
  bool is_general_complex = false;
  // Not 0 for a narrow type. k then counts widened words, so many for each narrow one.
  Index widening = 0;

  bool triangular() const { return uplo != Uplo::kAll; }

  // That of the transposed product, in which A and B trade places.
  Shape swapped() const {
    return {.m = n,
            .n = m,
            .k = k,
            .a = b,
            .b = a,
            .element_bytes = element_bytes,
            .blocking = blocking,
            .tuning = tuning,
            .uplo = transposed(uplo),
            .widening = widening};
  }
  Index vectors(Index elements) const { return vectors_for(elements, blocking.lanes); }
};

template <class T>
KERF_INLINE Storage storage_of(const Operand<T>& x, bool must_pack) {
  if (x.is_prepacked()) return {.prepacked = true};
  return {.along_k = !x.by_columns(),
          .stride = x.ld * kParts<T>,
          .must_pack = !x.is_general() || must_pack};
}

template <class T>
KERF_INLINE Shape shape_of(const Product<T>& p, const Context& context) {
  const Blocking& blocking = context.gemm<Real<T>>().blocking;
  const bool mirrored = p.mirror != Mirror::kNone;
  // The columns of a complex B, read as real numbers, are already what the kernels need.
  return {.m = p.real_m(),
          .n = p.n(),
          .k = p.real_k(),
          .a = storage_of(p.a, kIsComplex<T> || mirrored),
          .b = storage_of(p.b.transposed(), (kIsComplex<T> && !p.b.by_columns()) || mirrored),
          .element_bytes = kBytes<Real<T>>,
          .blocking = blocking,
          .tuning = &context.tuning,
          .uplo = p.uplo,
          .is_general_complex = kIsComplex<T> && p.is_general()};
}

// Of so many rows of A, or columns of B.
inline Index bytes_of(const Shape& s, Index rows) {
  return saturating_product(rows * s.element_bytes, s.k);
}

// The sets of L1 repeat with each page.
constexpr Index kPageBytes = 4096;

// Lines so many bytes apart fall in at most four sets of L1, and evict one another.
constexpr bool aliases(Index stride_bytes) { return stride_bytes % (kPageBytes / 4) == 0; }

// Whether an unpacked A would be evicted from L1 before the next columns of B could use it.
inline bool thrashes_in_place(const Shape& s) {
  return s.n > s.tuning->aliased_tiles * s.blocking.nr && aliases(s.a.stride * s.element_bytes);
}

// Whether A has so few rows that a deep block of all of them stays in the cache.
inline bool has_few_rows(const Shape& s) {
  return !s.a.prepacked &&
         s.m <= max(s.tuning->few_rows, s.tuning->few_rows_vectors * s.blocking.lanes);
}

// Whether most of A's rows would be in whole panels of mr, which are the microkernel's.
inline bool fills_panels(const Shape& s) {
  return s.vectors(s.m) > 2 * s.vectors(s.blocking.mr) + 1 || s.m % s.blocking.mr == 0;
}

// Whether A can be read in place, and serves too few columns for packing to pay. This decides
// the rounding, so it goes by the stride that a dense A would have.
inline bool streams_a(const Shape& s) {
  const Index most = aliases(s.m * s.element_bytes) ? s.tuning->aliased_streaming_columns
                                                    : s.tuning->streaming_columns;
  return s.a.has_columns() && !has_few_rows(s) && s.n <= most;
}

}  // namespace kerf
