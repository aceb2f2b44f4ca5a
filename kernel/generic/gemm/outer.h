// Direct tiles in outer-product form: vectors run down the columns of A and C, and the elements of
// B are broadcast. They serve unpacked operands, and the edges of packed ones. A complex tile is a
// real one of twice the size: each column has sums for the real parts of B, and for the imaginary.
#pragma once

#include "kernel/gemm_kernels.h"
#include "kernel/generic/simd/elements.h"
#include "kernel/generic/simd/rows.h"

namespace kerf::KERF_SET {

constexpr int kMostVectors = kRegisters >= 32 ? 4 : kIsCompact ? 2 : 3;
constexpr int kMostColumns = at_once(8);

// Besides the sums, a tile holds its vectors of A, one broadcast, and without FMA one product.
template <class T = float>
KERF_INLINE constexpr int widest_tile(int vectors) {
  const int sums = kRegisters - vectors - (kHasFma ? 1 : 2);
  return static_cast<int>(min(kMostColumns, sums / vectors)) / kParts<T>;
}

template <class Rows, int kColumns, class T>
KERF_INLINE void finish_tile(typename Rows::V (&sums)[kColumns][Rows::kVectors], Rows rows,
                             const DirectGemm<T>& p, Real<T>* c) {
  using V = typename Rows::V;
  const auto scale = [&](auto alpha) __attribute__((always_inline)) {
    KERF_UNROLL
    for (auto& column : sums) {
      KERF_UNROLL
      for (V& sum : column) sum = times(alpha, sum);
    }
  };
  if (p.alpha != T(1)) [[unlikely]]
    imaginary(p.alpha) == 0 ? scale(real(p.alpha)) : scale(p.alpha);
  const Index ldc = p.c.column_stride * kParts<T>;
  const Real<T> beta = real(p.beta);
  const auto add_old = [&](auto combine) __attribute__((always_inline)) {
    const Real<T>* old = c;
    KERF_UNROLL
    for (auto& column : sums) {
      KERF_UNROLL
      for (int i = 0; i < Rows::kVectors; ++i) column[i] = combine(rows.get(old, i), column[i]);
      old += ldc;
      keep_in_one_register(old);
    }
  };
  // With beta 1, an addition gives the bits of a multiply-add, and on some CPUs has its own pipes.
  if (Rows::kVectors > 1 && beta == 1) {
    add_old([](V old, V sum) { return old + sum; });
  } else if (beta != 0) {
    add_old([factor = broadcast<V>(beta)](V old, V sum) { return multiply_add(factor, old, sum); });
  }
  KERF_UNROLL
  for (auto& column : sums) {
    KERF_UNROLL
    for (int i = 0; i < Rows::kVectors; ++i) rows.put(c, i, column[i]);
    c += ldc;
    keep_in_one_register(c);
  }
}

// a * b = a * re(b) + (i a) * im(b), and so it is with their sums.
template <class Rows, int kSums, class R>
KERF_INLINE void finish_complex_tile(typename Rows::V (&sums)[kSums][Rows::kVectors], Rows rows,
                                     const DirectGemm<Complex<R>>& p, R* c) {
  using V = typename Rows::V;
  static constexpr R kSigns[] = {1, -1};
  const V straight = alternate<V>(R(1), kSigns[p.conjugate_a]);
  const V crossed = alternate<V>(kSigns[p.conjugate_a == p.conjugate_b], kSigns[p.conjugate_b]);
  V joined[kSums / 2][Rows::kVectors];
  KERF_UNROLL
  for (int j = 0; j < kSums; j += 2) {
    KERF_UNROLL
    for (int i = 0; i < Rows::kVectors; ++i)
      joined[j / 2][i] = multiply_add(swap_parts(sums[j + 1][i]), crossed, sums[j][i] * straight);
  }
  finish_tile(joined, rows, p, c);
}

template <int kColumns, class T, class RowsOfA, class Rows>
KERF_INLINE void outer_tile(const DirectGemm<T>& p, const T* a, const T* b, T* c, RowsOfA a_rows,
                            Rows rows) {
  using V = typename Rows::V;
  constexpr int kSums = kColumns * kParts<T>;
  V sums[kSums][Rows::kVectors];
  KERF_UNROLL
  for (auto& column : sums) {
    KERF_UNROLL
    for (V& sum : column) sum = V{};
  }
  const Index a_step = p.a.column_stride, b_step = p.b.row_stride;
  const auto step = [&](auto& b_columns) __attribute__((always_inline)) {
    V a_column[Rows::kVectors];
    KERF_UNROLL
    for (int i = 0; i < Rows::kVectors; ++i) a_column[i] = in_register(a_rows.get(parts_of(a), i));
    KERF_UNROLL
    for (int j = 0; j < kSums; ++j) {
      const V factor = broadcast<V>(parts_of(b_columns[j / kParts<T>])[j % kParts<T>]);
      KERF_UNROLL
      for (int i = 0; i < Rows::kVectors; ++i)
        sums[j][i] = multiply_add(a_column[i], factor, sums[j][i]);
    }
    a += a_step;
    keep_in_one_register(a);
    b_columns.advance(b_step);
  };
  Index steps = p.k;
  Lines<const T, kColumns> b_columns(b, p.b.column_stride);
  if (Rows::kVectors > 1 && p.a_ahead != 0) {
    const T* ahead = a + p.a_ahead;
    const Index ahead_step = a_step + p.a_drift;
    do {
      KERF_UNROLL
      for (Index line = 0; line < kBytes<V> * Rows::kVectors; line += kCacheLine)
        __builtin_prefetch(add_bytes(ahead, line));
      ahead += ahead_step;
      step(b_columns);
    } while (--steps != 0);
  } else if (kColumns == widest_tile<T>(Rows::kVectors) && p.prefetch_b && !halves_wide_vectors()) {
    // Columns are too short for the hardware to follow, but for Zen's, which this would slow. Each
    // step takes the next one in turn.
    const Index stride = p.b.column_stride;
    do {
      __builtin_prefetch(
          b_columns[0] + (kColumns + (steps & (kMostColumns / kParts<T> - 1))) * stride, 0, 2);
      step(b_columns);
    } while (--steps != 0);
  } else if (Rows::kVectors == 1 && kSums > 4 && kVectorBytes == 64 && p.b.column_stride == 1) {
    // Each multiply-add has its own load, which on Intel's CPUs is free only without an index.
    Lines<const T, kColumns> adjacent(b, 1);
    do step(adjacent);
    while (--steps != 0);
  } else {
    // Not unrolled: the compiler would spill the fullest tiles.
    do step(b_columns);
    while (--steps != 0);
  }
  if constexpr (kIsComplex<T>) {
    finish_complex_tile(sums, rows, p, parts_of(c));
  } else {
    finish_tile(sums, rows, p, c);
  }
}

template <int kVectors, class T>
KERF_INLINE void prefetch_tile(const T* c, Index ldc, Index columns) {
  for (keep_in_one_register(columns); columns != 0; --columns, c += ldc) {
    KERF_UNROLL
    for (Index line = 0; line <= kVectors * kVectorBytes; line += kCacheLine)
      __builtin_prefetch(add_bytes(c, min(line, kVectors * kVectorBytes - 1)));
  }
}

// Tiles of one size, one after another.
struct Run {
  int height;
  Walk walk;
  Index count;
};

template <class T, class Rows, int kColumns>
void outer_tiles(const DirectGemm<T>& p, const T* a, const T* b, T* c, Run run) {
  const Rows rows(run.height * kParts<T>);
  while (true) {
    // Read anew for each tile: held in registers across the loop, these would be spilled.
    const DirectGemm<T>* fresh = &p;
    keep_in_one_register(fresh);
    if (Rows::kVectors > 1 && fresh->prefetch_c)
      prefetch_tile<Rows::kVectors>(c, fresh->c.column_stride, kColumns);
    outer_tile<kColumns>(*fresh, a, b, c, rows, rows);
    if (--run.count == 0) return;
    if (run.walk == Walk::kDown) {
      a += Rows::kVectors * Rows::kWidth / kParts<T>;
      c += Rows::kVectors * Rows::kWidth / kParts<T>;
    } else {
      b += kColumns * fresh->b.column_stride;
      c += kColumns * fresh->c.column_stride;
    }
  }
}

template <class T>
using OuterTiles = void (*)(const DirectGemm<T>&, const T*, const T*, T*, Run);

// The tiles of one height, by width.
template <class T>
struct TileFamily {
  int widest;
  OuterTiles<T> by_width[kMostColumns];
};

template <class T, class Rows>
constexpr TileFamily<T> kTileFamily = []<int... kIndex>(std::integer_sequence<int, kIndex...>) {
  return TileFamily<T>{sizeof...(kIndex), {outer_tiles<T, Rows, kIndex + 1>...}};
}
(std::make_integer_sequence<int, widest_tile<T>(Rows::kVectors)>());

template <class T>
KERF_INLINE const TileFamily<T>& tile_family(Index rows) {
  static constexpr auto kFamilies = table_by_size<kMostVectors * kLanes<T>>(
      []<int kRows>() { return &kTileFamily<T, RowsFor<Real<T>, kRows * kParts<T>>>; });
  return *kFamilies.entries[rows - 1];
}

// Covers `rows` rows from row i and `columns` columns from column j with tiles of that height.
template <class T>
KERF_INLINE void outer_row(const DirectGemm<T>& p, Index i, Index rows, Index j, Index columns) {
  const TileFamily<T>& family = tile_family<T>(rows);
  const auto run = [&](Index width, Index count) {
    family.by_width[width - 1](p, p.a.data + i, p.b.at(0, j), p.c.at(0, j) + i,
                               {static_cast<int>(rows), Walk::kAcross, count});
    j += width * count;
  };
  if (columns <= family.widest) return run(columns, 1);
  const Cut cut(columns, family.widest);
  if (cut.whole != 0) run(family.widest, cut.whole);
  if (cut.second_last != 0) run(cut.second_last, 1);
  if (cut.last != 0) run(cut.last, 1);
}

template <class T>
[[gnu::noinline]] void outer_last_rows(const DirectGemm<T>& p, Index i, Index rows, Index j,
                                       Index columns) {
  outer_row(p, i, rows, j, columns);
}

template <class T, int kVectors>
[[gnu::noinline]] void outer_in_tiles_of(const DirectGemm<T>& p) {
  constexpr Index kHeight = Index{kVectors} * kLanes<T>, kWidth = widest_tile<T>(kVectors);
  // The last tile takes the rows that fill no vector.
  Cut down(ceil_div(p.m, kLanes<T>), kVectors);
  if (down.last == 0 && p.m % kLanes<T> != 0) {
    --down.whole;
    down.last = kVectors;
  }
  const Index edge = down.whole * kHeight, last = edge + down.second_last * kLanes<T>;
  const auto bottom_edge = [&](Index j, Index columns) __attribute__((always_inline)) {
    if (last > edge) outer_last_rows(p, edge, last - edge, j, columns);
    if (p.m > last) outer_last_rows(p, last, p.m - last, j, columns);
  };

  if (p.walk == Walk::kAcross || down.whole == 0) {
    for (Index i = 0; i < edge; i += kHeight) outer_row(p, i, kHeight, 0, p.n);
    return bottom_edge(0, p.n);
  }
  const auto& family = kTileFamily<T, WholeVectors<Real<T>, kVectors>>;
  Index j = 0;
  const auto column = [&](Index width) {
    family.by_width[width - 1](p, p.a.data, p.b.at(0, j), p.c.at(0, j),
                               {kHeight, Walk::kDown, down.whole});
    bottom_edge(j, width);
    j += width;
  };
  const Cut across(p.n, kWidth);
  for (Index tile = 0; tile < across.whole; ++tile) column(kWidth);
  if (across.second_last != 0) column(across.second_last);
  if (across.last != 0) column(across.last);
}

template <class T>
KERF_INLINE void outer_in_vectors(const DirectGemm<T>& p) {
  if (p.m <= kMostVectors * kLanes<T>) {
    const TileFamily<T>& family = tile_family<T>(p.m);
    if (p.n > family.widest) return outer_last_rows(p, 0, p.m, 0, p.n);
    return family.by_width[p.n - 1](p, p.a.data, p.b.data, p.c.data,
                                    {static_cast<int>(p.m), Walk::kAcross, 1});
  }
  // Tall tiles, unless shorter ones span all the columns at once, or, without FMA, hold more sums.
  constexpr int kTall = kMostVectors, kShort = max(kMostVectors - 1, 2);
  constexpr bool kShortHoldsMore = kShort * widest_tile<T>(kShort) > kTall * widest_tile<T>(kTall);
  if (p.n > widest_tile<T>(kTall) && (kShortHoldsMore || p.n <= widest_tile<T>(kShort)))
    return outer_in_tiles_of<T, kShort>(p);
  outer_in_tiles_of<T, kTall>(p);
}

template <class T>
[[gnu::noinline]] void outer_with_half_edge(const DirectGemm<T>& p) {
  const Index edge = round_down(p.m, kLanes<T>);
  DirectGemm<T> top = p.copy();
  top.m = edge;
  outer_in_vectors(top);
  outer_last_rows(p, edge, p.m - edge, 0, p.n);
}

template <class T>
void outer(const DirectGemm<T>& p);

template <class T>
[[gnu::noinline]] void outer_of_one_row(const DirectGemm<T>& p) {
  outer<T>(p.transposed());
}

template <class T>
void outer(const DirectGemm<T>& p) {
  // One row would use one lane, where its transpose fills them. A complex one would round otherwise.
  if constexpr (!kIsComplex<T>)
    if (p.m == 1 && p.n >= 4 && p.b.column_stride == 1 && p.c.column_stride == 1) [[unlikely]]
      return outer_of_one_row(p);
  // Where a 64-byte instruction runs as two halves, last rows that fit half a vector get narrow
  // tiles of their own, if there are enough columns for those to keep the pipes busy.
  if constexpr (kVectorBytes == 64) {
    if (p.m > kLanes<T> && (p.m - 1) % kLanes<T> < kLanes<T> / 2 && p.n * kParts<T> >= 6 &&
        p.k >= 4 && halves_wide_vectors())
      return outer_with_half_edge(p);
  }
  outer_in_vectors(p);
}

// The rows of consecutive packed panels of kEach vectors.
template <class T, int kEach>
struct SeveralPanels {
  Index distance;

  KERF_INLINE Simd<T> get(const T* column, int vector) const {
    return load<Simd<T>>(column + vector / kEach * distance + vector % kEach * kLanes<T>);
  }
};

template <class T, int kEach, int kPanels, int kColumns>
Index multiply_panels_abreast(const DirectGemm<T>& p) {
  constexpr Index kMr = Index{kEach} * kLanes<T>, kHeight = kPanels * kMr;
  Index i = 0;
  for (; i + kHeight <= p.m; i += kHeight)
    outer_tile<kColumns>(p, p.a.data + i * p.k, p.b.data, p.c.data + i,
                         SeveralPanels<T, kEach>{kMr * p.k},
                         WholeVectors<T, kPanels * kEach>(kHeight));
  return i;
}

template <class T, int kEach>
Index panels_abreast(const DirectGemm<T>& p) {
  return p.n == 1 ? multiply_panels_abreast<T, kEach, 3, 1>(p)
                  : multiply_panels_abreast<T, kEach, 2, 2>(p);
}

}  // namespace kerf::KERF_SET
