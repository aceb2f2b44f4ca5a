// A product in narrow types as the engine sees it: one of words (kernel/narrow_kernels.h).
#pragma once

#include "driver/gemm/operand.h"

namespace kerf {

// Stands for any narrow type whose sums are floats, or std::int32_t. Each operand knows its own.
template <class Sum>
struct Narrow {};
template <class Sum>
Sum real(Narrow<Sum>);

template <class T>
constexpr bool kIsNarrow = std::is_same_v<T, Narrow<Real<T>>>;

// A, or the transpose of B.
struct NarrowOperand {
  NarrowType type;
  const NarrowPacking* packing;
  NarrowView view;
  Index rows, k;
  bool along_k;  // As the call states it.
  // If it was packed beforehand, its rows are these of so many, and `view` begins at the panels.
  Index first_row = 0, prepacked_rows = 0;

  bool is_prepacked() const { return prepacked_rows != 0; }
  Index per_word() const { return kWordBytes / bytes_of(type); }
  Index words() const { return ceil_div(k, per_word()); }
  // The elements along k that these widened words come from.
  Range elements_of(Range depth) const {
    const Index each = per_word() / packing->widening;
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

template <class Sum>
struct Product<Narrow<Sum>> {
  static constexpr Uplo uplo = Uplo::kAll;

  Sum alpha;
  NarrowOperand a, b;
  Sum beta;
  Matrix<Sum> c;
  const NarrowKernels<Sum>*kernels, *swapped_kernels;  // For this A, and for B in its place.
  // For integers, how sums that gather in scratch reach C. It is never transposed.
  const IntegerMerge* integers = nullptr;

  Product transposed() const {
    return {alpha, b, a, beta, c.transposed(), swapped_kernels, kernels, integers};
  }
  Index real_k() const { return a.words() * a.packing->widening; }
  View<Sum> real_c() const { return c.view(); }
  static TriangleMask mask() { return {}; }
  Sum real_alpha() const { return alpha; }
  Sum real_beta() const { return beta; }
};

template <class Sum>
const GemmKernels<Sum>& kernels_of(const Context& /*context*/, const Product<Narrow<Sum>>& p) {
  return *p.kernels->widened;
}

template <class Sum>
Shape shape_of(const Product<Narrow<Sum>>& p, const Context& context) {
  const auto storage = [](const NarrowOperand& x) {
    return Storage{.along_k = x.along_k && !x.is_prepacked(), .prepacked = x.is_prepacked()};
  };
  return {.m = p.a.rows,
          .n = p.b.rows,
          .k = p.real_k(),
          .a = storage(p.a),
          .b = storage(p.b),
          .element_bytes = kWordBytes,
          .blocking = p.a.packing->blocking,
          .tuning = &context.tuning,
          .widening = p.a.packing->widening};
}

// The depth counts widened words. `tile` is mr or nr.
template <class Sum>
Block<Sum> fetch_widened(const NarrowOperand& x, Packing packing, Range rows, Range depth,
                         Index tile, Sum* space);

// As in operand.h.
template <class Sum>
Block<Sum> fetch_a(const Context& /*context*/, const Product<Narrow<Sum>>& p, Packing packing,
                   Range rows, Range depth, Sum* space) {
  return fetch_widened(p.a, packing, rows, depth, p.a.packing->blocking.mr, space);
}
template <class Sum>
Block<Sum> fetch_b(const Context& /*context*/, const Product<Narrow<Sum>>& p, Packing packing,
                   Range columns, Range depth, Sum* space) {
  return fetch_widened(p.b, packing, columns, depth, p.b.packing->blocking.nr, space);
}

// For the tiles that widen in registers: narrow panels, and narrow rows.
template <class Sum>
View<const Sum> fetch_narrow_panels(const NarrowOperand& x, Packing packing, Range rows,
                                    Range depth, Sum* space);
NarrowView fetch_narrow_rows(const NarrowOperand& x, Range rows, Range depth, void* space);

}  // namespace kerf
