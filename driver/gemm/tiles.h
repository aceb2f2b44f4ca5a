// The four ways to multiply a pair of blocks, for the loops of nest.h.
#pragma once

#include "driver/gemm/macrokernel.h"
#include "driver/gemm/narrow/operand.h"
#include "driver/gemm/nest.h"

namespace kerf {

// The real kernels. Packing makes any product into a real one.
template <class T, class R = Real<T>>
struct RealTiles {
  const Context& context;
  const Product<T>& p;
  const Plan& plan;
  Index prefetched_rows_end = 0;  // Each block of A above this row is prefetched by the one before.

  Block<R> a_block(Range rows, Range depth, R* space) const {
    return fetch_a(context, p, plan.a, rows, depth, space);
  }
  Block<R> b_block(Range columns, Range depth, R* space) const {
    return fetch_b(context, p, plan.b, columns, depth, space);
  }
  [[gnu::noinline]] void multiply(const Part<R>& part, const Block<R>& a, const Block<R>& b) const {
    BlockProduct<R> blocks{part.rows.size(),
                           part.columns.size(),
                           part.depth.size(),
                           part.alpha,
                           part.beta,
                           a,
                           b,
                           part.c};
    if constexpr (kIsNarrow<T>) {
      multiply_block(blocks, plan, kernels_of(context, p));
    } else {
      if (part.rows.end < prefetched_rows_end)
        blocks.next_a = parts_of(p.a).from(part.rows.end, part.depth.begin);
      multiply_within_mask(blocks, part.mask, plan, kernels_of(context, p));
    }
  }
};

// The direct complex kernels, which take an operand as it is, or else a plain copy.
template <class T, class R = Real<T>>
struct ComplexTiles {
  const Context& context;
  const Product<T>& p;
  const Plan& plan;

  View<const T> a_block(Range rows, Range depth, R* space) const {
    return fetch(p.a.block(halved(rows), halved(depth)), plan.a, reinterpret_cast<T*>(space));
  }
  View<const T> b_block(Range columns, Range depth, R* space) const {
    const Matrix<const T> b = p.b.block(halved(depth), columns);
    return fetch(b.transposed(), plan.b, reinterpret_cast<T*>(space)).transposed();
  }
  void multiply(const Part<R>& part, View<const T> a, View<const T> b) const {
    const DirectGemm<T> direct{
        .m = part.rows.size() / 2,
        .n = part.columns.size(),
        .k = part.depth.size() / 2,
        .alpha = imaginary(p.alpha) != 0 ? part.alpha * p.rest_of_alpha() : T(part.alpha),
        .beta = part.beta,
        .a = a,
        .b = b,
        .c = {reinterpret_cast<T*>(part.c.data), 1, part.c.column_stride / 2},
        .walk = plan.walk,
        .conjugate_a = p.a.conjugated,
        .conjugate_b = p.b.conjugated,
        .prefetch_b = plan.prefetch_b,
        .prefetch_c = plan.prefetch_c,
        .a_ahead = plan.rows_ahead / 2};
    if (plan.summation.form == Form::kOuter) return context.gemm<T>().outer(direct);
    // The longer operand streams. A tile gives the same bits either way.
    context.gemm<T>().dot(direct.n > direct.m ? direct.transposed() : direct);
  }

 private:
  static Range halved(Range range) { return {range.begin / 2, range.end / 2}; }

  View<const T> fetch(const Matrix<const T>& x, Packing packing, T* space) const {
    if (packing == Packing::kNone) return x.view();
    const CopyKernels<T>& copies = context.copies<T>();
    if (packing == Packing::kLines) {
      const Index ld = line_stride(x.columns, kBytes<T>);
      copies.copy(x.transposed().view(), x.columns, x.rows, space, ld);
      return {space, ld, 1};
    }
    const Index ld = one_panel_width(x.rows, context.gemm<R>().blocking.lanes / 2);
    copies.copy(x.view(), x.rows, x.columns, space, ld);
    return {space, 1, ld};
  }
};

// Dot products of narrow rows, which are widened in registers. A is never copied.
template <class Sum>
struct NarrowDotTiles {
  const Product<Narrow<Sum>>& p;

  NarrowView a_block(Range rows, Range depth, Sum* space) const {
    return fetch_narrow_rows(p.a, rows, depth, space);
  }
  NarrowView b_block(Range columns, Range depth, Sum* space) const {
    return fetch_narrow_rows(p.b, columns, depth, space);
  }
  void multiply(const Part<Sum>& part, NarrowView a, NarrowView b) const {
    p.kernels->dot({part.rows.size(), part.columns.size(), p.a.elements_of(part.depth).size(),
                    part.alpha, part.beta, a, b, part.c});
  }
};

// Outer products of narrow panels of A, which are widened in registers, and a widened B.
template <class Sum>
struct NarrowPanelTiles {
  const Context& context;
  const Product<Narrow<Sum>>& p;
  const Plan& plan;

  View<const Sum> a_block(Range rows, Range depth, Sum* space) const {
    return fetch_narrow_panels(p.a, plan.a, rows, depth, space);
  }
  Block<Sum> b_block(Range columns, Range depth, Sum* space) const {
    return fetch_b(context, p, plan.b, columns, depth, space);
  }
  void multiply(const Part<Sum>& part, View<const Sum> a, const Block<Sum>& b) const {
    constexpr Index kWordsAheadInWeights = 1024;  // Which come from memory.
    const Index n = part.columns.size(), k = part.depth.size(), width = b.in_panels() ? b.width : n;
    for (Index j = 0; j < n; j += width)
      p.kernels->outer({.m = part.rows.size(),
                        .n = min(width, n - j),
                        .k = k,
                        .alpha = part.alpha,
                        .beta = part.beta,
                        .a = a,
                        .b = b.from_row(j, k).transposed(),
                        .c = part.c.from(0, j),
                        .a_ahead = p.a.is_prepacked() ? kWordsAheadInWeights : 0});
  }
};

}  // namespace kerf
