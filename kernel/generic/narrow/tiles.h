// Direct tiles of words, in both forms. They widen their operands in registers as a format says.
#pragma once

#include "kernel/generic/narrow/formats.h"

namespace kerf::KERF_SET {

template <class Sums, class Sum>
[[gnu::noinline]] void finish_elements(View<const Sum> sums, Index rows, Index columns, Sum alpha,
                                       Sum beta, View<Sum> c) {
  for (Index j = 0; j < columns; ++j)
    for (Index i = 0; i < rows; ++i)
      Sums::finish(load<Slot>(sums.at(i, j)), alpha, beta, c.at(i, j));
}

// Out of line, which costs a tile little and keeps its many sizes small.
template <class Sums, class Sum>
[[gnu::noinline]] void finish_columns(const DirectGemm<Sum>& p, View<const Sum> sums, Index rows,
                                      Index columns, View<Sum> c) {
  const Index whole = round_down(rows, kLanes<Slot>);
  const Sum alpha = p.alpha, beta = p.beta;
  for (Index j = 0; j < columns; ++j)
    for (Index i = 0; i < whole; i += kLanes<Slot>)
      Sums::finish(load<Words>(sums.at(0, j) + i), alpha, beta, c.at(0, j) + i);
  if (whole < rows)
    finish_elements<Sums>(sums.from(whole, 0), rows - whole, columns, alpha, beta,
                          c.from(whole, 0));
}

// For an arithmetic that is biased, the sums of a tile's vectors of A against zeros.
template <class Sums, int kCount>
struct Biases {
  Words sums[kCount] = {};

  KERF_INLINE void add(int which, Words a) {
    if constexpr (Sums::kIsBiased)
      sums[which] = in_order(Sums::add_products(a, Words{}, sums[which]));
  }
  template <int kColumns>
  KERF_INLINE void take_from(Words (&tile)[kColumns][kCount]) const {
    if constexpr (Sums::kIsBiased) {
      KERF_UNROLL
      for (int at = 0; at < kColumns * kCount; ++at) {
        Words& sum = tile[at / kCount][at % kCount];
        sum = as_lanes<Slot>(as_lanes<std::uint32_t>(sum) -
                             as_lanes<std::uint32_t>(sums[at % kCount]));
      }
    }
  }
};

// How a tile holds one word of B, and multiplies all of A's by it. A set may have a better way.
template <class Sums>
struct WordOfB : Sums {
  KERF_INLINE static Words get(const typename Sums::Sum* word) {
    return broadcast<Words>(load<Slot>(word));
  }
};

// What a tile prefetches: from `first` on, so many words further for each step.
template <class Sum>
struct Ahead {
  const Sum* first;
  Index step;
};

// The tile of C at row i and column j. Its A is kVectors of rows, from panels of kEach vectors.
template <class F, int kEach, int kVectors, int kColumns, class Sum = typename F::Sum>
void word_tile(const DirectGemm<Sum>& p, const Sum* a, Index i, Index j, Ahead<Sum> ahead) {
  using Sums = typename F::Sums;
  constexpr Index kWidth = kLanes<Slot>;
  Words sums[kColumns][kVectors];
  KERF_UNROLL
  for (int c = 0; c < kColumns; ++c) {
    KERF_UNROLL
    for (int v = 0; v < kVectors; ++v) sums[c][v] = Words{};
  }
  Biases<Sums, kVectors> biases;
  const Index a_step = p.a.column_stride, b_step = p.b.row_stride;
  Index steps = p.k / F::kWidening;
  const Index apart = a_step * steps;
  Lines<const Sum, kColumns> b(p.b.at(0, j), p.b.column_stride);
  do {
    KERF_UNROLL
    for (int which = 0; which < F::kWidening; ++which) {
      Words column[kVectors];
      KERF_UNROLL
      for (int v = 0; v < kVectors; ++v) {
        const Index offset = v / kEach * apart + v % kEach * kWidth;
        if (which == 0 && v % kEach * kVectorBytes % kCacheLine == 0)
          __builtin_prefetch(ahead.first + offset);
        column[v] = in_order(part_at<F>(a + offset, which));
        biases.add(v, column[v]);
      }
      KERF_UNROLL
      for (int c = 0; c < kColumns; ++c) {
        using Column = WordOfB<Sums>;
        const Words factor = in_order(Column::get(b[c]));
        KERF_UNROLL
        for (int v = 0; v < kVectors; ++v)
          sums[c][v] = in_order(Column::add_products(column[v], factor, sums[c][v]));
      }
      b.advance(b_step);
      // Or the compiler would keep the narrow words for the second part, and spill sums.
      keep_in_one_register(a);
    }
    a += a_step;
    ahead.first += ahead.step;
  } while (--steps != 0);
  biases.take_from(sums);

  // Other scalars and ragged rows go by way of the stack. Without the branch on beta, GCC 12 keeps
  // two copies of every sum in the loop, and spills.
  constexpr Index kHeight = kVectors * kWidth;
  alignas(kVectorBytes) Sum aside[kColumns * kHeight];
  const bool is_final = p.alpha == 1 && (p.beta == 0 || p.beta == 1) && i + kHeight <= p.m;
  Sum* to = is_final ? p.c.at(0, j) + i : aside;
  const Index ld = is_final ? p.c.column_stride : kHeight;
  if (is_final && p.beta == 1) {
    KERF_UNROLL
    for (int c = 0; c < kColumns; ++c) {
      KERF_UNROLL
      for (int v = 0; v < kVectors; ++v)
        sums[c][v] = Sums::add(sums[c][v], load<Words>(to + c * ld + v * kWidth));
    }
  }
  KERF_UNROLL
  for (int c = 0; c < kColumns; ++c, to += ld) {
    keep_in_one_register(to);
    KERF_UNROLL
    for (int v = 0; v < kVectors; ++v) store(to + v * kWidth, sums[c][v]);
  }
  if (!is_final)
    finish_columns<Sums, Sum>(p, {aside, 1, kHeight}, min(kHeight, p.m - i), kColumns,
                              p.c.from(i, j));
}

// The rows from `first` on, in tiles of nearly one width, as a thin one would wait on its own
// sums. `apart` is the distance between A's panels, for each of their rows.
template <class F, int kEach, int kNr, class Sum = typename F::Sum>
void word_tiles(const DirectGemm<Sum>& p, Index first, Index apart) {
  static constexpr auto kOneVector =
      table_by_size<kNr>([]<int kColumns>() { return &word_tile<F, kEach, 1, kColumns>; });
  static constexpr auto kWholePanel =
      table_by_size<kNr>([]<int kColumns>() { return &word_tile<F, kEach, kEach, kColumns>; });
  constexpr Index kMr = Index{kEach} * kLanes<Slot>;
  const Index tiles = ceil_div(p.n, kNr), depth = p.k / F::kWidening;
  const Index width = tiles == 1 ? p.n : p.n / tiles, wider = p.n - width * tiles;
  // The tiles across a panel share the prefetching of the next, so that memory is never idle.
  const bool shares = tiles > 1 && p.a_ahead != 0;
  const Index step = shares ? ceil_div(kMr, tiles) : p.a.column_stride;
  for (Index i = first; i < p.m;) {
    // A ragged panel goes a vector at a time.
    const bool is_whole = i % kMr == 0 && p.m - i > kMr - kLanes<Slot>;
    const Sum* a = p.a.data + (i - i % kMr) * apart + i % kMr;
    Ahead<Sum> ahead{a + (shares ? kMr * depth : p.a_ahead), step};
    for (Index tile = 0, j = 0; tile < tiles; ++tile) {
      const Index own = width + (tile < wider ? 1 : 0);
      (is_whole ? kWholePanel : kOneVector).entries[own - 1](p, a, i, j, ahead);
      j += own;
      ahead.first += shares ? step * depth : 0;
    }
    i += is_whole ? kMr : kLanes<Slot>;
  }
}

// For GemmKernels::outer. A is one widened panel.
template <class Sums, int kEach, int kNr, class Sum = typename Sums::Sum>
void outer_in_words(const DirectGemm<Sum>& p) {
  word_tiles<Format<Sums, kWordBytes, 1>, kEach, kNr>(p, 0, 1);
}

template <class F, int kEach, int kNr, class Sum = typename F::Sum>
void outer_in_narrow_panels(const DirectGemm<Sum>& p) {
  constexpr Index kMr = Index{kEach} * kLanes<Slot>;
  const Index depth = p.k / F::kWidening;
  Index i = 0;
  // Memory is the limit, and it is faster in several streams.
  const auto abreast = [&]<int kPanels, int kColumns>() {
    for (constexpr Index kRows = kPanels * kMr; i + kRows <= p.m; i += kRows) {
      const Sum* a = p.a.data + i * depth;
      word_tile<F, kEach, kPanels * kEach, kColumns>(
          p, a, i, 0, {a + (p.a_ahead != 0 ? kRows * depth : 0), kMr});
    }
  };
  if (p.n == 1) abreast.template operator()<3, 1>();
  if (p.n == 2) abreast.template operator()<2, 2>();
  using Parts = std::conditional_t<F::kWidening == 1, Format<typename F::Sums, kWordBytes, 1>, F>;
  word_tiles<Parts, kEach, kNr>(p, i, depth);
}

// The sum of all the lanes of each vector.
template <class Sums, class V>
KERF_INLINE auto add_lanes(V (&v)[4]) {
  if constexpr (sizeof(V) > kPieceBytes) {
    Half<V> halves[4];
    KERF_UNROLL
    for (int i = 0; i < 4; ++i) halves[i] = Sums::add(low_half(v[i]), high_half(v[i]));
    return add_lanes<Sums>(halves);
  } else {
    transpose_pieces(v);
    return Sums::add(Sums::add(v[0], v[1]), Sums::add(v[2], v[3]));
  }
}

// Four rows from row i, of which spare ones repeat the last, and kColumns from column j.
template <class A, class B, int kColumns, class Sum = typename A::Sum>
void narrow_dot_tile(const NarrowDot<Sum>& p, Index i, Index j, Index ahead, Index ahead_step) {
  using Sums = typename A::Sums;
  const Index height = min(4, p.m - i), bytes = p.k * A::kEach;
  const char* a[4];
  KERF_UNROLL
  for (int r = 0; r < 4; ++r) a[r] = p.a.at(i + min(r, height - 1), 0);
  const Lines<const char, kColumns> b(p.b.at(j, 0), p.b.row_stride);
  Words sums[kColumns][4] = {};
  Biases<Sums, 4> biases;
  const auto step = [&](Index at, auto get) __attribute__((always_inline)) {
    KERF_UNROLL
    for (int which = 0; which < A::kWidening; ++which) {
      Words columns[kColumns];
      KERF_UNROLL
      for (int c = 0; c < kColumns; ++c) columns[c] = in_order(get(B(), b[c] + at, which));
      KERF_UNROLL
      for (int r = 0; r < 4; ++r) {
        const Words row = in_order(get(A(), a[r] + at, which));
        biases.add(r, row);
        KERF_UNROLL
        for (int c = 0; c < kColumns; ++c)
          sums[c][r] = in_order(Sums::add_products(row, columns[c], sums[c][r]));
      }
      if constexpr (kColumns > 1) keep_in_one_register(at);
    }
  };
  Index at = 0;
  for (; at + kVectorBytes <= bytes; at += kVectorBytes) {
    KERF_UNROLL
    for (const char* row : a) __builtin_prefetch(row + ahead);
    ahead += ahead_step;
    step(at, []<class F>(F, const char* from, int which) { return part_at<F>(from, which); });
  }
  if (at < bytes) {
    // The last vector overlaps the one before, with zeros for the bytes that are counted already.
    static constexpr auto kMasks = table_by_size<2 * kVectorBytes>(
        []<int kByte>() { return static_cast<signed char>(kByte > kVectorBytes ? -1 : 0); });
    const auto fresh = load<Simd<int>>(kMasks.entries + bytes - at);
    step(bytes - kVectorBytes, [=]<class F>(F, const char* from, int which) {
      return F::part(as_lanes<Slot>(load<Simd<int>>(from) & fresh), which);
    });
  }
  biases.take_from(sums);
  Sum totals[kColumns][4];
  KERF_UNROLL
  for (int c = 0; c < kColumns; ++c) store(totals[c], add_lanes<Sums>(sums[c]));
  if (height < 4 || p.c.row_stride != 1)
    return finish_elements<Sums, Sum>({totals[0], 1, 4}, height, kColumns, p.alpha, p.beta,
                                      p.c.from(i, j));
  for (int c = 0; c < kColumns; ++c)
    Sums::finish(load<Simd<Slot, 4>>(totals[c]), p.alpha, p.beta, p.c.at(0, j + c) + i);
}

template <class A, class B, class Sum = typename A::Sum>
void narrow_dot(const NarrowDot<Sum>& p) {
  constexpr int kWidest = kRegisters >= 32 ? 4 : 2;
  static constexpr auto kTiles =
      table_by_size<kWidest>([]<int kColumns>() { return &narrow_dot_tile<A, B, kColumns>; });
  // The tiles of a row share the prefetching of the next.
  const Index tiles = ceil_div(p.n, kWidest), step = ceil_div(kVectorBytes, tiles);
  const Index share = p.k * A::kEach / kVectorBytes * step;
  for (Index i = 0; i < p.m; i += 4)
    for (Index tile = 0, j = 0; tile < tiles; ++tile, j += kWidest)
      kTiles.entries[min(kWidest, p.n - j) - 1](p, i, j, 4 * p.a.row_stride + tile * share, step);
}

}  // namespace kerf::KERF_SET
