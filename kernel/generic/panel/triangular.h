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
// The tallest real panels have a wider tile too, if the registers hold it.
template <class T, int kVectors>
constexpr bool kHasWideTile = !kIsComplex<T> && kVectors == 3 && widest_tile(3) >= 8;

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
KERF_INLINE void triangular_tile(const PanelTriangle<T>& t, Strided<T> given, Strided<T> panel,
                                 Index first) {
  T* x = panel.data;
  const Index step = panel.stride;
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
  T* home = &given[first];
  KERF_UNROLL
  for (int j = 0; j < kColumns; ++j) {
    V own[kVectors];
    KERF_UNROLL
    for (int i = 0; i < kVectors; ++i)
      own[i] = kSolve ? multiply_add(Column::get(home, i), broadcast<V>(t.alpha), -sums[j][i])
                      : Column::get(x, i);
    if (t.diagonal != nullptr) {
      KERF_UNROLL
      for (V& v : own) v = times(t.diagonal[first + j], v);
    }
    // A solve passes its result on to the later columns, and a product its input.
    if constexpr (!kSolve) Column::add(x, row, j + 1, sums);
    KERF_UNROLL
    for (int i = 0; i < kVectors; ++i) {
      Column::put(home, i, kSolve ? own[i] : (own[i] + sums[j][i]) * t.alpha);
      if constexpr (kSolve)
        Column::put(x, i, own[i]), Column::put_turned(x, i, own[i], t.conjugated);
    }
    if constexpr (kSolve) Column::add(x, row, j + 1, sums);
    x += step;
    home += given.stride;
    row.advance(row_stride);
  }
}

// The columns that fill no tile come first, where they depend on the fewest others.
template <class T, int kVectors>
void solve_panel(const PanelTriangle<T>& t, Strided<T> x, Strided<T> panel) {
  constexpr int kWide = 2 * kTriangleColumns;
  Index j = 0;
  for (; j < t.order % kTriangleColumns; ++j) triangular_tile<T, kVectors, 1, true>(t, x, panel, j);
  const Index wide_from = kHasWideTile<T, kVectors> ? t.order % kWide : t.order;
  for (; j < wide_from; j += kTriangleColumns)
    triangular_tile<T, kVectors, kTriangleColumns, true>(t, x, panel, j);
  if constexpr (kHasWideTile<T, kVectors>)
    for (; j < t.order; j += kWide) triangular_tile<T, kVectors, kWide, true>(t, x, panel, j);
}

// Backwards, so that a column is overwritten only when no later one needs it.
template <class T, int kVectors>
void multiply_panel(const PanelTriangle<T>& t, Strided<T> x, Strided<T> panel) {
  using Column = PanelColumn<T, kVectors>;
  constexpr int kWide = 2 * kTriangleColumns;
  for (Index j = 0; (kIsComplex<T> || x.data != panel.data) && j < t.order; ++j) {
    KERF_UNROLL
    for (int i = 0; i < kVectors; ++i) {
      const auto v = Column::get(&x[j], i);
      Column::put(&panel[j], i, v);
      Column::put_turned(&panel[j], i, v, t.conjugated);
    }
  }
  Index j = t.order;
  if constexpr (kHasWideTile<T, kVectors>)
    while (j >= kWide) triangular_tile<T, kVectors, kWide, false>(t, x, panel, j -= kWide);
  while (j >= kTriangleColumns)
    triangular_tile<T, kVectors, kTriangleColumns, false>(t, x, panel, j -= kTriangleColumns);
  while (j > 0) triangular_tile<T, kVectors, 1, false>(t, x, panel, --j);
}

template <class T>
void trxm_panel(const PanelTriangle<T>& t, Operation operation, Strided<T> x, Strided<T> panel,
                Index vectors) {
  static constexpr auto kSolves =
      table_by_size<kPanelVectors<T>>([]<int kVectors>() { return &solve_panel<T, kVectors>; });
  static constexpr auto kProducts =
      table_by_size<kPanelVectors<T>>([]<int kVectors>() { return &multiply_panel<T, kVectors>; });
  (operation == Operation::kSolve ? kSolves : kProducts).entries[vectors - 1](t, x, panel);
}

}  // namespace kerf::KERF_SET
