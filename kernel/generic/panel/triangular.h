// The fused tile of trsm and trmm. The vectors hold independent rows of X, so a tile multiplies by
// the columns before it, as gemm would, and then finishes its own small triangle in registers.
#pragma once

#include "kernel/generic/gemm/outer.h"
#include "kernel/generic/simd/elements.h"
#include "kernel/panel_kernels.h"

namespace kerf::KERF_SET {

template <class T>
constexpr int kPanelVectors = kIsComplex<T> || widest_tile(3) < 4 ? 2 : 3;
constexpr int kTriangleColumns = 4;

// A complex column is kept twice, the second time multiplied by i, or by -i for a conjugated
// triangle. Its product with an element is then two real multiply-adds.
template <class T, int kVectors>
struct PanelColumn {
  using V = typename Wide<T>::V;

  KERF_INLINE static V get(const T* column, int vector, int part = 0) {
    return Wide<T>::get(column + (part * kVectors + vector) * kLanes<T>);
  }
  KERF_INLINE static void put(T* column, int vector, V v) {
    Wide<T>::put(column + vector * kLanes<T>, v);
  }
  KERF_INLINE static void put_turned(T* column, int vector, V v, bool conjugated) {
    if constexpr (kIsComplex<T>)
      put(column, kVectors + vector, flip_signs(swap_parts(v), quarter_turn<V>(conjugated)));
  }

  // Adds the column, times the elements of a row of the triangle, to the sums from `first` on.
  template <int kColumns, class Row>
  KERF_INLINE static void add(const T* column, const Row& row, int first,
                              V (&sums)[kColumns][kVectors]) {
    KERF_UNROLL
    for (int part = 0; part < kParts<T>; ++part) {
      V x[kVectors];
      KERF_UNROLL
      for (int i = 0; i < kVectors; ++i) x[i] = in_register(get(column, i, part));
      KERF_UNROLL
      for (int j = first; j < kColumns; ++j) {
        const V factor = broadcast<V>(parts_of(row[j])[part]);
        KERF_UNROLL
        for (int i = 0; i < kVectors; ++i) sums[j][i] = multiply_add(x[i], factor, sums[j][i]);
      }
    }
  }
};

template <class T, int kVectors, int kColumns, bool kSolve>
KERF_INLINE void triangular_tile(const PanelTriangle<T>& t, T* x, Index step, Index first) {
  using Column = PanelColumn<T, kVectors>;
  using V = typename Column::V;
  V sums[kColumns][kVectors];
  KERF_UNROLL
  for (auto& column : sums) {
    KERF_UNROLL
    for (V& sum : column) sum = V{};
  }
  Lines<const T, kColumns> row(t.view.at(0, first), t.view.column_stride);
  const Index row_stride = t.view.row_stride;
  for (Index l = first; l != 0; --l) {
    Column::add(x, row, 0, sums);
    x += step;
    keep_in_one_register(x);
    row.advance(row_stride);
  }
  KERF_UNROLL
  for (int j = 0; j < kColumns; ++j) {
    V own[kVectors];
    KERF_UNROLL
    for (int i = 0; i < kVectors; ++i)
      own[i] = kSolve ? multiply_add(Column::get(x, i), broadcast<V>(t.alpha), -sums[j][i])
                      : Column::get(x, i);
    if (t.diagonal != nullptr) {
      KERF_UNROLL
      for (V& v : own) v = times(t.diagonal[first + j], v);
    }
    // A solve passes its result on to the later columns, and a product its input.
    if constexpr (!kSolve) Column::add(x, row, j + 1, sums);
    KERF_UNROLL
    for (int i = 0; i < kVectors; ++i) {
      Column::put(x, i, kSolve ? own[i] : (own[i] + sums[j][i]) * t.alpha);
      if constexpr (kSolve) Column::put_turned(x, i, own[i], t.conjugated);
    }
    if constexpr (kSolve) Column::add(x, row, j + 1, sums);
    x += step;
    row.advance(row_stride);
  }
}

// The columns that fill no tile come first, where they depend on the fewest others.
template <class T, int kVectors>
void solve_panel(const PanelTriangle<T>& t, T* x, Index step) {
  Index j = 0;
  for (; j < t.order % kTriangleColumns; ++j) triangular_tile<T, kVectors, 1, true>(t, x, step, j);
  for (; j < t.order; j += kTriangleColumns)
    triangular_tile<T, kVectors, kTriangleColumns, true>(t, x, step, j);
}

// Backwards, so that a column is overwritten only when no later one needs it.
template <class T, int kVectors>
void multiply_panel(const PanelTriangle<T>& t, T* x, Index step) {
  using Column = PanelColumn<T, kVectors>;
  for (Index j = 0; kIsComplex<T> && j < t.order; ++j)
    for (int i = 0; i < kVectors; ++i)
      Column::put_turned(x + j * step, i, Column::get(x + j * step, i), t.conjugated);
  Index j = t.order;
  while (j >= kTriangleColumns)
    triangular_tile<T, kVectors, kTriangleColumns, false>(t, x, step, j -= kTriangleColumns);
  while (j > 0) triangular_tile<T, kVectors, 1, false>(t, x, step, --j);
}

template <class T>
void trxm_panel(const PanelTriangle<T>& t, Operation operation, T* x, Index step, Index vectors) {
  static constexpr auto kSolves =
      table_by_size<kPanelVectors<T>>([]<int kVectors>() { return &solve_panel<T, kVectors>; });
  static constexpr auto kProducts =
      table_by_size<kPanelVectors<T>>([]<int kVectors>() { return &multiply_panel<T, kVectors>; });
  (operation == Operation::kSolve ? kSolves : kProducts).entries[vectors - 1](t, x, step);
}

}  // namespace kerf::KERF_SET
