// The fused tile of trsm and trmm. The vectors hold independent rows of X, so a tile multiplies by
// the columns before it, as gemm would, and finishes its own small triangle in registers.
#pragma once

#include "kernel/generic/gemm/outer.h"
#include "kernel/generic/simd/transposed.h"
#include "kernel/panel_kernels.h"

namespace kerf::KERF_SET {

constexpr int kTriangleColumns = 4;
constexpr int kPanelVectors = widest_tile(3) < kTriangleColumns ? 2 : 3;

// Some columns of a panel of X's rows. The last vector may overlap the one before it.
template <class T, int kVectors, int kColumns>
struct TriangularTile {
  using V = typename Wide<T>::V;
  using Row = Lines<const Real<T>, kColumns>;
  // Columns that later tiles need are kept side by side. A complex one is kept twice, the second
  // time multiplied by i, or by -i for a conjugated triangle. Its product with an element is then
  // two real multiply-adds.
  static constexpr Index kKept = Index{kVectors} * kLanes<T> * kParts<T>;

  V sums[kColumns][kVectors];

  // Calls visit(vector, where) for the lowest address of each vector's part of the tile.
  template <class Visit>
  KERF_INLINE static void for_each_vector(T* lowest, Index row_stride, Index height, Visit visit) {
    KERF_UNROLL
    for (int i = 0; i < kVectors; ++i) {
      T* where = lowest + (i == kVectors - 1 ? height - kLanes<T> : i * kLanes<T>)*row_stride;
      keep_in_one_register(where);
      visit(i, where);
    }
  }

  KERF_INLINE void reverse_if(bool reversed) {
    if (!reversed) return;
    KERF_UNROLL
    for (int j = 0; j < kColumns / 2; ++j) {
      KERF_UNROLL
      for (int i = 0; i < kVectors; ++i) std::swap(sums[j][i], sums[kColumns - 1 - j][i]);
    }
  }

  KERF_INLINE void get(View<T> x, Index height) {
    if (x.row_stride == 1) {
      KERF_UNROLL
      for (auto& column : sums) {
        KERF_UNROLL
        for (int i = 0; i < kVectors; ++i)
          column[i] =
              Wide<T>::get(x.data + (i == kVectors - 1 ? height - kLanes<T> : i * kLanes<T>));
        __builtin_prefetch(x.data + 2 * kVectors * kLanes<T> - 1);  // For the next panel.
        __builtin_prefetch(x.data + 3 * kVectors * kLanes<T> / 2 - 1);
        x.data += x.column_stride;
        keep_in_one_register(x.data);
      }
      return;
    }
    const bool reversed = x.column_stride < 0;
    for_each_vector(
        x.data - (reversed ? kColumns - 1 : 0), x.row_stride,
        height, [&](int i, const T* from) __attribute__((always_inline)) {
          V columns[kColumns];
          get_transposed(from, x.row_stride, columns);
          KERF_UNROLL
          for (int j = 0; j < kColumns; ++j) sums[j][i] = columns[j];
        });
    reverse_if(reversed);
  }

  KERF_INLINE void put(View<T> x, Index height) {
    if (x.row_stride == 1) {
      KERF_UNROLL
      for (auto& column : sums) {
        KERF_UNROLL
        for (int i = 0; i < kVectors; ++i)
          Wide<T>::put(x.data + (i == kVectors - 1 ? height - kLanes<T> : i * kLanes<T>),
                       column[i]);
        x.data += x.column_stride;
        keep_in_one_register(x.data);
      }
      return;
    }
    const bool reversed = x.column_stride < 0;
    reverse_if(reversed);
    for_each_vector(
        x.data - (reversed ? kColumns - 1 : 0), x.row_stride,
        height, [&](int i, T* to) __attribute__((always_inline)) {
          V columns[kColumns];
          KERF_UNROLL
          for (int j = 0; j < kColumns; ++j) columns[j] = sums[j][i];
          put_transposed(columns, to, x.row_stride);
        });
  }

  template <class Factor>
  KERF_INLINE void scale(int column, Factor factor) {
    KERF_UNROLL
    for (V& sum : sums[column]) sum = times(factor, sum);
  }

  // Adds x, times one part of the elements of a row of the triangle, to the sums from `first` on.
  KERF_INLINE void add(const V (&x)[kVectors], const Row& row, int part, int first) {
    KERF_UNROLL
    for (int j = first; j < kColumns; ++j) {
      const V factor = broadcast<V>(row[j][part]);
      KERF_UNROLL
      for (int i = 0; i < kVectors; ++i) sums[j][i] = multiply_add(x[i], factor, sums[j][i]);
    }
  }

  // One part at a time: with both in one turn of the loop, the compiler would spill.
  KERF_INLINE void add_kept(const T* kept, Index count, Row& row, Index row_stride) {
    Index step = kIsComplex<T> ? 1 : row_stride;
    for (Index left = count * kParts<T>; left != 0; --left) {
      V x[kVectors];
      KERF_UNROLL
      for (int i = 0; i < kVectors; ++i) x[i] = in_register(Wide<T>::get(kept + i * kLanes<T>));
      add(x, row, 0, 0);
      kept += kVectors * kLanes<T>;
      keep_in_one_register(kept);
      row.advance(step);
      if constexpr (kIsComplex<T>) step = row_stride - step;
    }
  }

  // Keeps a column, or its negative, for the later ones.
  KERF_INLINE void keep(int column, bool negated, T* kept, bool conjugated) const {
    KERF_UNROLL
    for (int i = 0; i < kVectors; ++i) {
      const V x = negated ? -sums[column][i] : sums[column][i];
      T* const place = kept + column * kKept + i * kLanes<T>;
      Wide<T>::put(place, x);
      if constexpr (kIsComplex<T>)
        Wide<T>::put(place + kVectors * kLanes<T>,
                     flip_signs(swap_parts(x), quarter_turn<V>(conjugated)));
    }
  }

  // Adds a kept column of this tile to the later ones in it. A solve has it in registers still, and
  // its next column would wait for a load.
  template <Operation kOperation>
  KERF_INLINE void pass_on(int column, const T* kept, const Row& row) {
    KERF_UNROLL
    for (int part = 0; part < kParts<T>; ++part) {
      V x[kVectors];
      KERF_UNROLL
      for (int i = 0; i < kVectors; ++i)
        x[i] = kOperation == Operation::kSolve && part == 0
                   ? -sums[column][i]
                   : Wide<T>::get(kept + column * kKept + (part * kVectors + i) * kLanes<T>);
      add(x, row, part, column + 1);
    }
  }
};

// A product passes its inputs on, and a solve its results. Either way a column takes those before
// it in order, so its bits do not depend on the tile's width, which varies with the threads'
// shares.
template <class T, int kVectors, int kColumns>
KERF_INLINE void triangular_tile(const PanelTriangle<T>& t, const View<T>& x, Index height, T* kept,
                                 Index first) {
  using Tile = TriangularTile<T, kVectors, kColumns>;
  Tile tile;
  tile.get(x.from(0, first), height);
  if (t.alpha != 1) {
    KERF_UNROLL
    for (int j = 0; j < kColumns; ++j) tile.scale(j, t.alpha);
  }
  const Index row_stride = t.view.row_stride * kParts<T>;
  T* const own = kept + first * Tile::kKept;
  if (t.operation == Operation::kMultiply) {
    KERF_UNROLL
    for (int j = 0; j < kColumns; ++j) {
      tile.keep(j, false, own, t.conjugated);
      if (t.diagonal != nullptr) tile.scale(j, t.diagonal[first + j]);
    }
  }
  typename Tile::Row row(parts_of(t.view.at(0, first)), t.view.column_stride * kParts<T>);
  tile.add_kept(kept, first, row, row_stride);
  if (t.operation == Operation::kSolve) {
    KERF_UNROLL
    for (int j = 0; j < kColumns; ++j, row.advance(row_stride)) {
      if (t.diagonal != nullptr) tile.scale(j, t.diagonal[first + j]);
      tile.keep(j, true, own, t.conjugated);
      tile.template pass_on<Operation::kSolve>(j, own, row);
    }
  } else {
    KERF_UNROLL
    for (int j = 0; j < kColumns; ++j, row.advance(row_stride))
      tile.template pass_on<Operation::kMultiply>(j, own, row);
  }
  tile.put(x.from(0, first), height);
}

// The columns that fill no tile come first, where they depend on the fewest others. The tallest
// real panels have a wider tile too, if the registers hold it.
template <class T, int kVectors>
void triangular_panel(const PanelTriangle<T>& t, const View<T>& x, Index height, T* kept) {
  constexpr int kWide = 2 * kTriangleColumns;
  constexpr bool kHasWide = !kIsComplex<T> && kVectors == 3 && widest_tile(3) >= kWide;
  Index j = 0;
  for (; j < t.order % kTriangleColumns; ++j)
    triangular_tile<T, kVectors, 1>(t, x, height, kept, j);
  for (const Index end = kHasWide ? t.order % kWide : t.order; j < end; j += kTriangleColumns)
    triangular_tile<T, kVectors, kTriangleColumns>(t, x, height, kept, j);
  if constexpr (kHasWide)
    for (; j < t.order; j += kWide) triangular_tile<T, kVectors, kWide>(t, x, height, kept, j);
}

template <class T>
void trxm_in_panels(const PanelTriangle<T>& t, const View<T>& x, Index rows, T* room) {
  static constexpr auto kPanels =
      table_by_size<kPanelVectors>([]<int kVectors>() { return &triangular_panel<T, kVectors>; });
  for (View<T> rest = x.from(0, 0); rows > 0;) {
    // The last vector is never alone, so that it has rows to overlap.
    const Index left = ceil_div(rows, kLanes<T>);
    const Index vectors = left == kPanelVectors + 1 ? left / 2 : min(left, kPanelVectors);
    const Index height = min(rows, vectors * kLanes<T>);
    kPanels.entries[vectors - 1](t, rest, height, room);
    rest.data += height * rest.row_stride;
    rows -= height;
  }
}

}  // namespace kerf::KERF_SET
