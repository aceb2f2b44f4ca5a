// Direct tiles in dot-product form: vectors run along k, so that no lane is idle however few the
// rows and columns. Each element has one vector of sums and one fixed way to add its lanes up.
#pragma once

#include "kernel/generic/rows.h"
#include "kernel/kernels.h"

namespace kerf::KERF_SET {

constexpr int kDotRows = 4;
constexpr int kDotColumns = (kRegisters - (kHasFma ? 1 : 2)) / (kDotRows + 1);

// Adds the halves of a vector until one piece is left.
template <class V>
KERF_INLINE auto fold_to_piece(V v) {
  if constexpr (sizeof(V) == kPieceBytes) {
    return v;
  } else {
    return fold_to_piece<Half<V>>(low_half(v) + high_half(v));
  }
}

// The totals of up to a piece's worth of vectors. Spare lanes repeat the last.
template <class V>
KERF_INLINE auto totals(const V* sums, int count) {
  constexpr int kPiece = kPieceLanes<Lane<V>>;
  V square[kPiece];
  KERF_UNROLL
  for (int i = 0; i < kPiece; ++i) square[i] = sums[min(i, count - 1)];
  transpose_pieces(square);
  if constexpr (kPiece == 2) {
    return fold_to_piece<V>(square[0] + square[1]);
  } else {
    return fold_to_piece<V>((square[0] + square[1]) + (square[2] + square[3]));
  }
}

// Zeroes all lanes but the last `count`.
template <class V>
KERF_INLINE V keep_last(V v, Index count) {
  static constexpr auto kRamp = table_by_size<2 * kLanesOf<V>>(
      []<int kSize>() { return Lane<Mask<V>>{kSize > kLanesOf<V> ? -1 : 0}; });
  return __builtin_bit_cast(V,
                            __builtin_bit_cast(Mask<V>, v) & load<Mask<V>>(kRamp.entries + count));
}

template <int kRows, class T>
KERF_INLINE void finish_dots(const Vector<T> (&sums)[kRows], const Product<T>& p, T* c) {
  constexpr int kPiece = kPieceLanes<T>;
  using Piece = Vector<T, kPiece>;
  KERF_UNROLL
  for (int first = 0; first < kRows; first += kPiece) {
    const int count = static_cast<int>(min(kPiece, kRows - first));
    Piece x = totals(sums + first, count);
    if (p.alpha != 1) x *= p.alpha;
    if (count == kPiece && p.c.row_stride == 1) {
      if (p.beta != 0) x = multiply_add(broadcast<Piece>(p.beta), load<Piece>(c + first), x);
      store(c + first, x);
      continue;
    }
    KERF_UNROLL
    for (int i = 0; i < count; ++i) {
      T& element = c[(first + i) * p.c.row_stride];
      element = p.beta == 0 ? x[i] : multiply_add(p.beta, element, T{x[i]});
    }
  }
}

// The tiles of one row share the prefetching of the rows to come, so that it is spread evenly.
struct Ahead {
  Index distance, per_step;
};

template <class T, int kRows, int kColumns>
KERF_INLINE void dot_tile(const Product<T>& p, const T* a, const T* b, T* c, Ahead ahead) {
  using V = Vector<T>;
  V sums[kColumns][kRows];
  KERF_UNROLL
  for (auto& column : sums) {
    KERF_UNROLL
    for (V& sum : column) sum = V{};
  }
  Lines<const T, kRows> a_rows(a, p.a.row_stride);
  Lines<const T, kColumns> b_columns(b, p.b.column_stride);
  const auto step = [&](auto keep) __attribute__((always_inline)) {
    V b_parts[kColumns];
    KERF_UNROLL
    for (int j = 0; j < kColumns; ++j) b_parts[j] = in_register(keep(load<V>(b_columns[j])));
    KERF_UNROLL
    for (int i = 0; i < kRows; ++i) {
      const V a_part = in_register(keep(load<V>(a_rows[i])));
      KERF_UNROLL
      for (int j = 0; j < kColumns; ++j) sums[j][i] = multiply_add(a_part, b_parts[j], sums[j][i]);
    }
  };
  const auto advance = [&](Index elements) {
    a_rows.advance(elements);
    b_columns.advance(elements);
  };

  Index left = p.k;
  if (ahead.distance != 0) {
    Lines<const T, kRows> next(a + ahead.distance, p.a.row_stride);
    for (; left >= kLanes<T>; left -= kLanes<T>) {
      step([](V v) { return v; });
      advance(kLanes<T>);
      KERF_UNROLL
      for (int i = 0; i < kRows; ++i) __builtin_prefetch(next[i]);
      next.advance(ahead.per_step);
    }
  }
  for (; left >= kLanes<T>; left -= kLanes<T>) {
    step([](V v) { return v; });
    advance(kLanes<T>);
  }
  if (left != 0) {
    // The last vector overlaps backwards. Both factors are masked, since 0 * Inf is not 0.
    advance(left - kLanes<T>);
    step([left](V v) { return keep_last(v, left); });
  }
  KERF_UNROLL
  for (int j = 0; j < kColumns; ++j) finish_dots(sums[j], p, c + j * p.c.column_stride);
}

template <class T>
void dot(const Product<T>& p) {
  static constexpr auto kTiles = table_by_size<kDotRows>([]<int kRows>() {
    return table_by_size<kDotColumns>([]<int kColumns>() { return &dot_tile<T, kRows, kColumns>; });
  });
  const Index across = ceil_div(p.n, kDotColumns);
  const Index share = p.a_ahead != 0 ? p.k / across : 0;
  const Index per_step = p.a_ahead != 0 ? ceil_div(kLanes<T>, across) : 0;
  const Cut cut(p.n, kDotColumns);
  for (Index i = 0; i < p.m; i += kDotRows) {
    const auto& tiles = kTiles.entries[min(kDotRows, p.m - i) - 1];
    Index j = 0, ahead = p.a_ahead;
    const auto run = [&](Index width) {
      tiles.entries[width - 1](p, p.a.at(i, 0), p.b.at(0, j), p.c.at(i, j), {ahead, per_step});
      j += width;
      ahead += share;
    };
    for (Index tile = 0; tile < cut.whole; ++tile) run(kDotColumns);
    if (cut.second_last != 0) run(cut.second_last);
    if (cut.last != 0) run(cut.last);
  }
}

}  // namespace kerf::KERF_SET
