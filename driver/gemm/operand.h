// How the engine gets a block of A or B: packed, or where it lies.
#pragma once

#include "driver/gemm/pack_format.h"
#include "driver/gemm/planner/plan.h"

namespace kerf {

// Part of A, or of the transpose of B, ready for the kernels: one strided matrix, or panels of
// `width` rows.
template <class R>
struct Block {
  View<const R> view;
  Index width = 0;

  bool in_panels() const { return width != 0; }
  // From this row to the end of its panel. Panels are `depth` deep.
  View<const R> from_row(Index row, Index depth) const {
    if (!in_panels()) return view.from(row, 0);
    const Index within = row % width;
    return {view.data + (row - within) * depth + within, 1, width};
  }
};

// Each part of k in turn holds all the rows, in panels of mr.
constexpr Index prepacked_offset(Index all_rows, Index mr, Index row, Range depth) {
  return depth.begin * round_up(all_rows, mr) + row * depth.size();
}

// Where a block lies once packed in `space`. `tile` is mr or nr.
template <class R>
Block<R> packed_block(Packing packing, Index rows, Index depth, Index tile, Index lanes,
                      const R* space) {
  if (packing == Packing::kLines) return {{space, line_stride(depth, kBytes<R>), 1}};
  if (packing == Packing::kOnePanel) return {{space, 1, one_panel_width(rows, lanes)}};
  return {{space, 1, tile}, tile};
}

// `x` is A, or the transpose of B. Either is a matrix of rows × k, so one function packs both.
template <class T, class R>
KERF_INLINE Block<R> fetch(const Context& context, const Operand<T>& x, const PackFormat<R>& format,
                           Packing packing, Range rows, Range depth, Index tile, R* space) {
  const Blocking& blocking = context.gemm<R>().blocking;
  if (x.is_prepacked()) {
    const Index offset = prepacked_offset(x.rows, blocking.mr, rows.begin, depth);
    return {{parts_of(x.data) + offset, 1, blocking.mr}, blocking.mr};
  }
  const View<const R> from = parts_of(x).from(rows.begin, depth.begin);
  if (packing == Packing::kNone) return {from};
  const Block<R> block =
      packed_block(packing, rows.size(), depth.size(), tile, blocking.lanes, space);
  const CopyKernels<R>& copies = context.copies<R>();
  if (kIsComplex<T> || !x.is_general()) {
    pack_in_format(context, x, format, rows, depth, block.view.column_stride, space);
  } else if (packing == Packing::kLines) {
    copies.copy(from.transposed(), depth.size(), rows.size(), space, block.view.row_stride);
  } else {
    copies.pack(from, rows.size(), depth.size(), block.view.column_stride, space);
  }
  return block;
}

template <class T>
const GemmKernels<Real<T>>& kernels_of(const Context& context, const Product<T>& /*p*/) {
  return context.gemm<Real<T>>();
}

enum class Factor { kA, kB };

// A's format takes in a complex alpha and both conjugations, so that B can be read in place.
template <Factor kFactor, class T, class R>
[[gnu::noinline]] Block<R> fetch_factor(const Context& context, const Product<T>& p,
                                        Packing packing, Range rows, Range depth, Index tile,
                                        R* space) {
  if constexpr (kFactor == Factor::kB)
    return fetch(context, p.b.transposed(), PackFormat<R>{}, packing, rows, depth, tile, space);
  const PackFormat<R> format{
      .expanded = kIsComplex<T>,
      .expansion = {
          .alpha = p.rest_of_alpha(), .conjugate = p.a.conjugated, .conjugate_b = p.b.conjugated}};
  return fetch(context, p.a, format, packing, rows, depth, tile, space);
}

// Each panel holds a part of the first term's factor, and then a part of its mirror image's.
template <Factor kFactor, class T, class R>
[[gnu::noinline]] Block<R> fetch_joined(const Context& context, const Product<T>& p,
                                        Packing packing, Range rows, Range depth, Index tile,
                                        R* space) {
  const Block<R> block = packed_block(packing, rows.size(), depth.size(), tile,
                                      context.gemm<R>().blocking.lanes, space);
  const Index width = block.view.column_stride, each = p.real_k() / 2;
  for (const Index start : {Index{0}, each}) {
    const Range own{max(depth.begin - start, 0), min(depth.end - start, each)};
    const Product<T> term = p.term(start != 0);
    R* to = space + (start + own.begin - depth.begin) * width;
    for (Index top = rows.begin; own.size() > 0 && top < rows.end;
         top += width, to += width * depth.size())
      fetch_factor<kFactor>(context, term, Packing::kPanels, {top, min(top + width, rows.end)}, own,
                            width, to);
  }
  return block;
}

template <class T, class R>
Block<R> fetch_a(const Context& context, const Product<T>& p, Packing packing, Range rows,
                 Range depth, R* space) {
  return (p.mirror == Mirror::kNone
              ? fetch_factor<Factor::kA, T, R>
              : fetch_joined<Factor::kA, T, R>)(context, p, packing, rows, depth,
                                                context.gemm<R>().blocking.mr, space);
}

template <class T, class R>
Block<R> fetch_b(const Context& context, const Product<T>& p, Packing packing, Range columns,
                 Range depth, R* space) {
  return (p.mirror == Mirror::kNone
              ? fetch_factor<Factor::kB, T, R>
              : fetch_joined<Factor::kB, T, R>)(context, p, packing, columns, depth,
                                                context.gemm<R>().blocking.nr, space);
}

}  // namespace kerf
