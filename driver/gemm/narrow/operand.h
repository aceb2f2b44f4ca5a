// A product in narrow types as the engine sees it: one of words (kernel/narrow_kernels.h).
#pragma once

#include "driver/gemm/operand.h"

namespace kerf {

// Stands for any narrow type. Each operand knows its own.
struct Narrow {};
Word real(Narrow);

template <class T>
constexpr bool kIsNarrow = std::is_same_v<T, Narrow>;

// A, or the transpose of B.
struct NarrowOperand {
  NarrowType type;
  const NarrowKernels* kernels;
  NarrowView view;
  Index rows, k;
  bool along_k;  // As the call states it.
  // If it was packed beforehand, its rows are these of so many, and `view` begins at the panels.
  Index first_row = 0, prepacked_rows = 0;

  bool is_prepacked() const { return prepacked_rows != 0; }
  Index per_word() const { return kBytes<Word> / bytes_of(type); }
  Index words() const { return ceil_div(k, per_word()); }
  // The elements along k that these widened words come from.
  Range elements_of(Range depth) const {
    const Index each = per_word() / kernels->widening;
    return {depth.begin * each, min(depth.end * each, k)};
  }
  // If it is prepacked, they must begin at a whole panel.
  NarrowOperand rows_in(Range range) const {
    NarrowOperand part = *this;
    part.rows = range.size();
    if (is_prepacked()) part.first_row += range.begin;
    if (!is_prepacked()) part.view = view.from(range.begin, 0);
    return part;
  }
};

template <>
struct Product<Narrow> {
  static constexpr Uplo uplo = Uplo::kAll;

  float alpha;
  NarrowOperand a, b;
  float beta;
  Matrix<Word> c;
  // For integers, how sums that gather in scratch reach C. It is never transposed.
  const IntegerMerge* integers = nullptr;

  Product transposed() const { return {alpha, b, a, beta, c.transposed(), integers}; }
  Index real_k() const { return a.words() * a.kernels->widening; }
  View<Word> real_c() const { return c.view(); }
  static TriangleMask mask() { return {}; }
  float real_alpha() const { return alpha; }
  float real_beta() const { return beta; }
};

inline const GemmKernels<Word>& kernels_of(const Context& /*context*/, const Product<Narrow>& p) {
  return *p.a.kernels->widened;
}

inline Shape shape_of(const Product<Narrow>& p, const Context& context) {
  const auto storage = [](const NarrowOperand& x) {
    return Storage{.along_k = x.along_k && !x.is_prepacked(), .prepacked = x.is_prepacked()};
  };
  return {.m = p.a.rows,
          .n = p.b.rows,
          .k = p.real_k(),
          .a = storage(p.a),
          .b = storage(p.b),
          .element_bytes = kBytes<Word>,
          .blocking = kernels_of(context, p).blocking,
          .tuning = &context.tuning,
          .widening = p.a.kernels->widening};
}

// As in operand.h. The depth counts widened words.
Block<Word> fetch_a(const Context& context, const Product<Narrow>& p, Packing packing, Range rows,
                    Range depth, Word* space);
Block<Word> fetch_b(const Context& context, const Product<Narrow>& p, Packing packing,
                    Range columns, Range depth, Word* space);

// For the tiles that widen in registers: narrow panels, and narrow rows.
View<const Word> fetch_narrow_panels(const NarrowOperand& x, Packing packing, Range rows,
                                     Range depth, Word* space);
NarrowView fetch_narrow_rows(const NarrowOperand& x, Range rows, Range depth, Word* space);

}  // namespace kerf
