// Level 2, once for full, banded and packed storage: each routine walks the columns in groups.
#pragma once

#include <algorithm>

#include "kernel/generic/gemm/outer.h"
#include "kernel/generic/vector/column_group.h"
#include "kernel/generic/vector/thin_band.h"
#include "kernel/generic/vector/wide_band.h"

#define KERF_GROUP(...) [&]<int kCount>(__VA_ARGS__) __attribute__((always_inline))

namespace kerf::KERF_SET {

// Calls group<kCount>(j) to cover the columns, with the largest of the counts that still fits. A
// compact set has only the largest, and 1.
template <int... kCounts, class Group>
KERF_INLINE void for_each_group(Range columns, Group group) {
  Index j = columns.begin;
  const auto cover = KERF_GROUP() {
    if constexpr (!kIsCompact || kCount == 1 || kCount == std::max({kCounts...}))
      for (; j + kCount <= columns.end; j += kCount) group.template operator()<kCount>(j);
  };
  (cover.template operator()<kCounts>(), ...);
}

template <class T>
constexpr int kBandGroup = kHasMasks ? 8 / kParts<T> : at_once(4);

template <class T, bool kRectangle>
[[gnu::noinline]] void gemv_n_columns(const Banded<const T>& a, bool conjugate_a, T alpha,
                                      Strided<const T> x, T* y) {
  const auto group = KERF_GROUP(Index j) {
    ColumnGroup<T, kCount, ColumnWork::kAdding> g{.y = y, .conjugate_added = conjugate_a};
    KERF_UNROLL
    for (int c = 0; c < kCount; ++c) g.factors[c] = scaled(alpha, x[j + c]);
    g.template pass_down<kRectangle>(a, j);
  };
  if constexpr (kRectangle) {
    for_each_group<at_once(8 / kParts<T>), at_once(4 / kParts<T>), 1>({0, a.n}, group);
  } else {
    for_each_group<kBandGroup<T>, 1>(a.columns_with_rows(), group);
  }
}

// For columns of two vectors, whose multiply-adds would wait for those of the column before.
template <class T>
[[gnu::noinline]] void gemv_n_in_chains(const DirectGemm<T>& p) {
  using V = Simd<T>;
  constexpr int kChains = 4;
  const WholeVectors<T, 2> rows(p.m);
  V sums[kChains][2] = {};
  const auto add = [&](V(&chain)[2], Index j) __attribute__((always_inline)) {
    const V factor = broadcast<V>(p.b(j, 0));
    KERF_UNROLL
    for (int i = 0; i < 2; ++i)
      chain[i] = multiply_add(rows.get(p.a.at(0, j), i), factor, chain[i]);
  };
  Index j = 0;
  for (; j + kChains <= p.k; j += kChains) {
    KERF_UNROLL
    for (int chain = 0; chain < kChains; ++chain) add(sums[chain], j + chain);
  }
  for (; j < p.k; ++j) add(sums[0], j);
  V total[1][2];
  KERF_UNROLL
  for (int i = 0; i < 2; ++i) total[0][i] = (sums[0][i] + sums[1][i]) + (sums[2][i] + sums[3][i]);
  finish_tile(total, rows, p, p.c.data);
}

template <class T>
void gemv_n(const Banded<const T>& a, bool conjugate_a, T alpha, Strided<const T> x, T* y) {
  if (x.stride == 1 && is_thin(a, most_diagonals<T>(false)))
    return thin_gemv<T>({a, false, conjugate_a}, alpha, x.data, 1, {y, 1});
  if (!a.is_rectangle()) {
    if constexpr (!kHasMasks)
      if (!a.is_full()) return wide_gemv_n(a, conjugate_a, alpha, x, y);
    return gemv_n_columns<T, false>(a, conjugate_a, alpha, x, y);
  }
  // If y fits one of gemm's tiles, it stays in registers. That pays once a column is longer than a
  // cache line.
  if constexpr (!kIsComplex<T>)
    if (kCacheLine < a.m * kBytes<T> && a.m <= kMostVectors * kLanes<T>) {
      const bool is_two_vectors = kVectorBytes == kCacheLine && a.m <= 2 * kLanes<T>;
      const auto tile = is_two_vectors ? gemv_n_in_chains<T> : outer<T>;
      return tile({.m = a.m,
                   .n = 1,
                   .k = a.n,
                   .alpha = alpha,
                   .beta = 1,
                   .a = {a.data, 1, a.ld},
                   .b = {x.data, x.stride, 0},
                   .c = {y, 1, 0},
                   .a_ahead = exceeds_l1<T>(a.m, a.n) ? 8 * a.ld : 0});
    }
  gemv_n_columns<T, true>(a, conjugate_a, alpha, x, y);
}

template <class T, bool kRectangle>
[[gnu::noinline]] void gemv_t_columns(const Banded<const T>& a, bool conjugate_a, T alpha,
                                      const T* x, T beta, Strided<T> y) {
  const auto group = KERF_GROUP(Index j) {
    ColumnGroup<T, kCount, ColumnWork::kDotting> g{.x = x, .conjugate_dotted = conjugate_a};
    g.template pass_down<kRectangle>(a, j);
    KERF_UNROLL
    for (int c = 0; c < kCount; ++c) {
      const T term = scaled(alpha, g.dots[c]);
      y[j + c] = beta == T(0) ? term : scaled(beta, y[j + c]) + term;
    }
  };
  for_each_group<kBandGroup<T>, 1>({0, a.n}, group);
}

// For real types, gemm's dot-product tiles add up their lanes faster than a ColumnGroup does.
template <class T, int kStep>
[[gnu::noinline]] void gemv_t_in_tiles(const Banded<const T>& a, T alpha, const T* x, T beta,
                                       Strided<T> y, bool beyond_l2) {
  const DirectGemm<T> p{
      a.n, 1, a.m, alpha, beta, {a.data, a.ld, 1}, {x, 1, 0}, {y.data, y.stride, 0}};
  Index done = 0;
  if constexpr (kStep == kLanes<T> || kStep > kPieceLanes<T>)
    if (streams_pay(p, beyond_l2)) done = dot_in_streams<T, 8, 1, kStep>(p);
  for_each_group<8, 4, 3, 2, 1>(
      {done, a.n},
      KERF_GROUP(Index j) { dot_tile<T, kCount, 1, kStep>(p, p.a.at(j, 0), x, &y[j]); });
}

// Narrower vectors have fewer lanes to add up, and seldom cross a cache line. For a short column, that
// counts for more than their number.
template <class T>
KERF_INLINE auto gemv_t_tiles_for(Index rows) {
  if constexpr (kVectorBytes == 64)
    if (rows >= kLanes<T> / 2 && rows < (rows % kLanes<T> == 0 ? 2 : 4) * kLanes<T>)
      return gemv_t_in_tiles<T, kLanes<T> / 2>;
  if constexpr (kPieceLanes<T> == 4)
    if (rows < kLanes<T>) return gemv_t_in_tiles<T, kPieceLanes<T>>;
  return gemv_t_in_tiles<T, kLanes<T>>;
}

template <class T>
void gemv_t(const Banded<const T>& a, bool conjugate_a, T alpha, const T* x, T beta, Strided<T> y,
            [[maybe_unused]] bool beyond_l2) {
  if (is_thin(a, most_diagonals<T>(true)))
    return thin_gemv<T>({a, true, conjugate_a}, alpha, x, beta, y);
  if (!a.is_rectangle()) {
    if constexpr (!kHasMasks)
      if (!a.is_full()) return wide_gemv_t(a, conjugate_a, alpha, x, beta, y);
    return gemv_t_columns<T, false>(a, conjugate_a, alpha, x, beta, y);
  }
  if constexpr (!kIsComplex<T>)
    if (a.m >= min(kLanes<T>, 4)) return gemv_t_tiles_for<T>(a.m)(a, alpha, x, beta, y, beyond_l2);
  gemv_t_columns<T, true>(a, conjugate_a, alpha, x, beta, y);
}

// kUplo says which triangle a block on the diagonal is. Any other block is kAll. Finding the ends
// of a band's columns takes longer than a short column does, so a whole triangle has its own code.
template <class T, Uplo kUplo, bool kWhole>
void symv_columns(const Banded<const T>& a, Range range, const SymvVectors<T>& p) {
  const T alpha = p.alpha;
  const bool conjugated = kIsComplex<T> && p.conjugated;
  const auto group = KERF_GROUP(Index j) {
    keep_in_one_register(j);
    const T *x = p.x_columns + j, *columns[kCount];
    T* y = p.y_columns + j;
    find_columns(a, j, columns);
    ColumnGroup<T, kCount, ColumnWork::kBoth> g{p.x_rows, p.y_rows, conjugated, !conjugated};
    KERF_UNROLL
    for (int c = 0; c < kCount; ++c) g.factors[c] = scaled(alpha, x[c]);
    if constexpr (kHasMasks && kWhole) {
      g.template pass_triangle<kUplo>(a.n, j, columns);
    } else if constexpr (kHasMasks) {
      g.template pass_with_masks<kUplo>(a, j, columns, {0, a.m});
    } else {
      g.template pass<kWhole>(
          a, j, columns, {kUplo == Uplo::kLower ? j + kCount : 0, kUplo == Uplo::kUpper ? j : a.m});
    }
    // Without masks, the group's own square on the diagonal is left.
    KERF_UNROLL
    for (int c = 0; c < (kUplo == Uplo::kAll || kHasMasks ? 0 : kCount); ++c) {
      const T* column = columns[c] + j;
      keep_in_one_register(column);
      g.dots[c] = g.dots[c] + real(column[c]) * x[c];
      KERF_UNROLL
      for (int r = kUplo == Uplo::kLower ? c + 1 : 0; r < (kUplo == Uplo::kLower ? kCount : c);
           ++r) {
        g.dots[r] = plus_product(g.dots[r], conjugate(column[r], conjugated), x[c]);
        g.dots[c] = plus_product(g.dots[c], conjugate(column[r], !conjugated), x[r]);
      }
    }
    if constexpr (kHasMasks && !kIsComplex<T> && kCount > 1) {
      using E = Elements<T, kCount>;
      E::put(y, times_plus(alpha, E::get(g.dots), E::get(y)));
    } else {
      KERF_UNROLL
      for (int c = 0; c < kCount; ++c) y[c] = y[c] + scaled(alpha, g.dots[c]);
    }
  };
  if constexpr (kRegisters >= 32 && kWhole) {
    for_each_group<8 / kParts<T>, 4 / kParts<T>, 1>(range, group);
  } else if constexpr (kHasMasks) {
    for_each_group<8 / kParts<T>, 1>(range, group);
  } else {
    for_each_group<max(at_once(4 / kParts<T>), 2), 1>(range, group);
  }
}

template <class T>
void symv(const Banded<const T>& a, Range columns, const SymvVectors<T>& p) {
  constexpr Uplo kLower = Uplo::kLower, kUpper = Uplo::kUpper;
  if (p.x_rows != p.x_columns) return symv_columns<T, Uplo::kAll, false>(a, columns, p);
  if (columns.size() == a.n && is_thin(a, kMostDiagonalsUsedTwice)) return thin_symv(a, p);
  if (a.is_whole_triangle())
    return (a.above == 0 ? symv_columns<T, kLower, true>
                         : symv_columns<T, kUpper, true>)(a, columns, p);
  if constexpr (kHasMasks) {
    (a.above == 0 ? symv_columns<T, kLower, false> : symv_columns<T, kUpper, false>)(a, columns, p);
  } else {
    wide_symv(a, columns, p);
  }
}

}  // namespace kerf::KERF_SET
