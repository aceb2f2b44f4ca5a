// The two inputs of a product, and how the engine gets a block of either.
#pragma once

#include "driver/gemm/pack_format.h"
#include "driver/gemm/plan.h"

namespace kerf {

template <class T>
KERF_INLINE Storage storage_of(View<const T> view, bool must_pack = false) {
  const bool along_k = view.row_stride != 1;
  return {along_k, along_k ? view.row_stride : view.column_stride, false, must_pack};
}

// A, or the transpose of B: either way a matrix of rows × k, so one code packs both.
template <class T>
struct Factor {
  View<const T> view;
  // If not 0, `view.data` is so many rows already packed, as `prepacked_offset` lays them out.
  Index prepacked_rows = 0;
  const PackFormat<T>* recipe = nullptr;  // If not null, `view` is its source.

  Storage storage() const {
    if (prepacked_rows != 0) return {false, 0, true};
    return storage_of(view, recipe != nullptr);
  }
};

// Part of a factor, ready for the kernels: one strided matrix, or panels of `width` rows.
template <class T>
struct Block {
  View<const T> view;
  Index width = 0;

  bool in_panels() const { return width != 0; }
  // From this row to the end of its panel. Panels are `depth` deep.
  View<const T> from_row(Index row, Index depth) const {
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
template <class T>
Block<T> packed_block(Packing packing, Index rows, Index depth, Index tile, Index lanes,
                      const T* space) {
  if (packing == Packing::kLines) return {{space, line_stride(depth, kBytes<T>), 1}};
  if (packing == Packing::kOnePanel) return {{space, 1, one_panel_width(rows, lanes)}};
  return {{space, 1, tile}, tile};
}

template <class T>
Block<T> fetch(const Factor<T>& factor, Packing packing, Range rows, Range depth, Index tile,
               const Kernels<T>& kernels, T* space) {
  if (factor.prepacked_rows != 0) {
    const Index mr = kernels.blocking.mr;
    const Index offset = prepacked_offset(factor.prepacked_rows, mr, rows.begin, depth);
    return {{factor.view.data + offset, 1, mr}, mr};
  }
  if (packing == Packing::kNone) return {factor.view.from(rows.begin, depth.begin)};
  const Block<T> block =
      packed_block(packing, rows.size(), depth.size(), tile, kernels.blocking.lanes, space);
  if (factor.recipe != nullptr) {
    pack_by_recipe(*factor.recipe, factor.view, rows, depth, block.view.column_stride, kernels,
                   space);
    return block;
  }
  const View<const T> from = factor.view.from(rows.begin, depth.begin);
  if (packing == Packing::kLines) {
    kernels.copy(from.transposed(), depth.size(), rows.size(), space, block.view.row_stride);
  } else {
    kernels.pack(from, rows.size(), depth.size(), block.view.column_stride, space);
  }
  return block;
}

}  // namespace kerf
