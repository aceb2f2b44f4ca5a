// Direct tiles in dot-product form: vectors run along k, so that no lane is idle however few the
// rows and columns. Each element has one vector of sums and one fixed way to add its lanes up.
// A complex element has two, of a * b and of a * swap_parts(b), whose lanes make its two parts.
#pragma once

#include "kernel/gemm_kernels.h"
#include "kernel/generic/simd/aligned_reader.h"
#include "kernel/generic/simd/elements.h"
#include "kernel/generic/simd/rows.h"

namespace kerf::KERF_SET {

// Besides the sums, a tile holds a vector for each column, one of a row, and without FMA a product.
KERF_INLINE constexpr int widest_dot_tile(int rows) {
  return (kRegisters - (kHasFma ? 1 : 2)) / (rows + 1);
}

constexpr int kDotRows = 4;
template <class T>
constexpr int kDotColumns = widest_dot_tile(kDotRows) / kParts<T>;

// Adds the halves of a vector until one piece is left.
template <class V>
KERF_INLINE auto fold_to_piece(V v) {
  if constexpr (sizeof(V) == kPieceBytes) {
    return v;
  } else {
    return fold_to_piece<Half<V>>(low_half(v) + high_half(v));
  }
}

// x and y are made of runs of 2 * kHalf lanes. This adds the halves of each run, x's first.
template <int kHalf, class V>
KERF_INLINE V fold_runs(V x, V y) {
  return shuffle<[](int lane) { return lane + lane / kHalf * kHalf; }>(x, y) +
         shuffle<[](int lane) { return lane + lane / kHalf * kHalf + kHalf; }>(x, y);
}

// kRuns equal runs of pieces. The pieces of each add up to the totals of a piece's worth of sums.
template <int kRuns, int kEach, class V>
KERF_INLINE V partial_totals(const V* sums, int count) {
  constexpr int kPiece = kPieceLanes<Lane<V>>;
  if constexpr (kRuns > 1) {
    constexpr int kFirst = kRuns / 2 * kPiece;
    return fold_runs<kLanesOf<V> / kRuns>(partial_totals<kRuns / 2, kEach>(sums, kFirst),
                                          partial_totals<kRuns / 2, kEach>(sums + kFirst, kFirst));
  } else {
    V square[kPiece];
    KERF_UNROLL
    for (int i = 0; i < kPiece; ++i) square[i] = sums[min(i, count - kEach + i % kEach)];
    transpose_pieces(square);
    if constexpr (kPiece == 2) {
      return square[0] + square[1];
    } else {
      return (square[0] + square[1]) + (square[2] + square[3]);
    }
  }
}

// Lane i of kWidth is the total of the lanes of sums[i], added in the same order at any width. If
// that is one piece, there may be fewer sums, and spare lanes repeat the last kEach totals.
template <int kWidth, int kEach = 1, class V>
KERF_INLINE auto totals(const V* sums, int count) {
  constexpr int kPiece = kPieceLanes<Lane<V>>;
  const V partial = partial_totals<kWidth / kPiece, kEach>(sums, count);
  if constexpr (kWidth == kPiece) {
    return fold_to_piece<V>(partial);
  } else if constexpr (kWidth == kLanesOf<V>) {
    return partial;
  } else {
    static_assert(2 * kWidth == kLanesOf<V>);
    return low_half(fold_runs<kPiece>(partial, partial));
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

// Adds the products in the last `count` lanes alone.
template <class V>
KERF_INLINE V multiply_add_last(V x, V y, V sum, Index count) {
  if constexpr (kHasMasks) {
    return multiply_add_lanes(x, y, sum, ~0U << (kLanesOf<V> - count));
  } else {
    return multiply_add(keep_last(x, count), keep_last(y, count), sum);  // Both: 0 * Inf is not 0.
  }
}

// Gives the lanes of a * b and of a * swap_parts(b) the signs with which they add up to the real
// and imaginary parts of a dot product.
template <class V, std::size_t kCount>
KERF_INLINE void sign_complex_dots(V (&sums)[kCount], bool conjugate_a, bool conjugate_b) {
  using R = Lane<V>;
  static constexpr R kSigns[] = {0.0, -0.0};
  const V signs[] = {alternate<V>(R(0), kSigns[conjugate_a == conjugate_b]),
                     alternate<V>(kSigns[conjugate_b], kSigns[conjugate_a])};
  KERF_UNROLL
  for (std::size_t i = 0; i < kCount; ++i) sums[i] = flip_signs(sums[i], signs[i % 2]);
}

template <class V, int kSums, class T, class R = Real<T>>
KERF_INLINE void finish_dots(const V (&sums)[kSums], const DirectGemm<T>& p, T* to) {
  // The largest power of two that divides the sums, within the widths of the registers.
  constexpr int kWidth = max(kPieceLanes<R>, min(kLanesOf<V>, kSums & -kSums));
  using Totals = Simd<R, kWidth>;
  R* const c = parts_of(to);
  const R beta = real(p.beta);
  KERF_UNROLL
  for (int first = 0; first < kSums; first += kWidth) {
    const int count = static_cast<int>(min(kWidth, kSums - first));
    Totals x = totals<kWidth, kParts<T>>(sums + first, count);
    if (p.alpha != T(1)) x = imaginary(p.alpha) == 0 ? x * real(p.alpha) : times(p.alpha, x);
    if (count == kWidth && p.c.row_stride == 1) {
      if (beta != 0) x = multiply_add(broadcast<Totals>(beta), load<Totals>(c + first), x);
      store(c + first, x);
      continue;
    }
    KERF_UNROLL
    for (int i = 0; i < count; ++i) {
      R& part = parts_of(to + (first + i) / kParts<T> * p.c.row_stride)[i % kParts<T>];
      part = beta == 0 ? x[i] : multiply_add(beta, part, R{x[i]});
    }
  }
}

// Each step takes kStep elements of a row. That decides how it rounds.
template <class T, int kRows, int kColumns, int kStep = kLanes<T>>
KERF_INLINE void dot_tile(const DirectGemm<T>& p, const T* a, const T* b, T* c) {
  using V = typename Elements<T, kStep>::V;
  V sums[kColumns][kRows * kParts<T>];
  KERF_UNROLL
  for (auto& column : sums) {
    KERF_UNROLL
    for (V& sum : column) sum = V{};
  }
  Lines<const T, kRows> a_rows(a, p.a.row_stride);
  Lines<const T, kColumns> b_columns(b, p.b.column_stride);
  const auto step = [&](auto get_a, auto add) __attribute__((always_inline)) {
    V b_parts[kColumns][kParts<T>];
    KERF_UNROLL
    for (int j = 0; j < kColumns; ++j) {
      b_parts[j][0] = in_register(load<V>(b_columns[j]));
      if constexpr (kIsComplex<T>) b_parts[j][1] = swap_parts(b_parts[j][0]);
    }
    KERF_UNROLL
    for (int i = 0; i < kRows; ++i) {
      V a_part = get_a(i);
      if constexpr (kColumns * kParts<T> != 1) a_part = in_register(a_part);
      KERF_UNROLL
      for (int j = 0; j < kColumns * kParts<T>; ++j) {
        V& sum = sums[j / kParts<T>][i * kParts<T> + j % kParts<T>];
        sum = add(a_part, b_parts[j / kParts<T>][j % kParts<T>], sum);
      }
    }
  };
  const auto advance = [&](Index elements) {
    a_rows.advance(elements);
    b_columns.advance(elements);
  };

  const auto load_a = [&](int i) __attribute__((always_inline)) { return load<V>(a_rows[i]); };
  const auto add_all = [](V x, V y, V sum) __attribute__((always_inline)) {
    return multiply_add(x, y, sum);
  };

  Index left = p.k;
  if constexpr (kRealigns && kStep == kLanes<T> && kColumns == 1 && kRows >= 4) {
    if (left >= least_realigned<T>(p.m, left) && is_unaligned(a, a + p.a.row_stride)) {
      AlignedReader<T> readers[kRows];
      KERF_UNROLL
      for (int i = 0; i < kRows; ++i) readers[i].start_at(a_rows[i]);
      Index done = 0;
      for (; done + 2 * kLanes<T> <= left; done += kLanes<T>) {
        step(
            [&](int i) __attribute__((always_inline)) { return readers[i].take(done); }, add_all);
        b_columns.advance(kLanes<T>);
      }
      a_rows.advance(done);
      left -= done;
    }
  }
  for (; left >= kStep; left -= kStep) {
    step(load_a, add_all);
    advance(kStep);
  }
  if (left != 0) {
    // The last vector overlaps backwards.
    advance(left - kStep);
    step(
        load_a, [left](V x, V y, V sum) __attribute__((always_inline)) {
          return multiply_add_last(x, y, sum, left * kParts<T>);
        });
  }
  KERF_UNROLL
  for (int j = 0; j < kColumns; ++j) {
    if constexpr (kIsComplex<T>) sign_complex_dots(sums[j], p.conjugate_a, p.conjugate_b);
    finish_dots(sums[j], p, c + j * p.c.column_stride);
  }
}

// Covers the first m rows from `a` and `c`, which stand for those of `p`.
template <class T>
KERF_INLINE void dot_rows(const DirectGemm<T>& p, Index m, const T* a, T* c) {
  static constexpr auto kTiles = table_by_size<kDotRows>([]<int kRows>() {
    return table_by_size<kDotColumns<T>>(
        []<int kColumns>() { return &dot_tile<T, kRows, kColumns>; });
  });
  const Cut cut(p.n, kDotColumns<T>);
  for (Index i = 0; i < m; i += kDotRows) {
    const auto& tiles = kTiles.entries[min(kDotRows, m - i) - 1];
    Index j = 0;
    const auto run = [&](Index width) {
      tiles.entries[width - 1](p, a + i * p.a.row_stride, p.b.at(0, j),
                               c + i * p.c.row_stride + j * p.c.column_stride);
      j += width;
    };
    for (Index tile = 0; tile < cut.whole; ++tile) run(kDotColumns<T>);
    if (cut.second_last != 0) run(cut.second_last);
    if (cut.last != 0) run(cut.last);
  }
}

// The hardware prefetcher needs long runs of addresses, and one row of A is too short a run. So A
// is cut into kRows blocks of rows, and each tile takes the next row of every block. Returns how
// many rows it did: the last few are left. A kColumns of 0 stands for any number of columns.
template <class T, int kRows, int kColumns = 0, int kStep = kLanes<T>>
[[gnu::noinline]] Index dot_in_streams(const DirectGemm<T>& p) {
  const Index apart = (p.m / kRows - 1) | 1;  // Odd, so that they fall in different sets of L1.
  DirectGemm<T> spread = p.copy();
  spread.a.row_stride *= apart;
  spread.c.row_stride *= apart;
  const DirectGemm<T> transposed = spread.transposed();
  for (Index i = 0; i < apart; ++i) {
    const T* a = p.a.at(i, 0);
    T* c = p.c.at(i, 0);
    if constexpr (kColumns == 0) {
      dot_rows(spread, kRows, a, c);
    } else if constexpr (kColumns == 1) {
      dot_tile<T, kRows, 1, kStep>(spread, a, p.b.data, c);
    } else {
      // As the transpose, a tile can be wider, and stores whole pieces of a C with contiguous rows.
      dot_tile<T, kColumns, kRows>(transposed, p.b.data, a, c);
    }
  }
  return apart * kRows;
}

constexpr Index kLeastRowsInStreams = 24;

// Whether dot_in_streams is the faster way. It must store its results one by one, so with short
// rows it gains only if A comes from main memory.
template <class T>
KERF_INLINE bool streams_pay(const DirectGemm<T>& p, bool beyond_l2 = false) {
  const Index row_bytes = p.k * kBytes<T>, least_row_bytes = p.n > 1 ? 512 : beyond_l2 ? 128 : 256;
  return p.m >= kLeastRowsInStreams &&
         p.m * row_bytes > (row_bytes >= least_row_bytes ? 32 << 10 : 8 << 20);
}

// Returns how many rows it did, which may be none.
template <class T>
KERF_INLINE Index dot_in_streams_if_faster(const DirectGemm<T>& p) {
  return streams_pay(p) ? dot_in_streams<T, kDotRows>(p) : 0;
}

template <class T>
requires(!kIsComplex<T>) KERF_INLINE Index dot_in_streams_if_faster(const DirectGemm<T>& p) {
  constexpr int kWidest = kRegisters >= 32 ? 8 : kIsCompact ? 1 : 6;
  static constexpr auto kInOnePass = table_by_size<kWidest>([]<int kColumns>() {
    constexpr int kRows = kColumns == 1 ? 8 : min(8, widest_dot_tile(kColumns));
    return &dot_in_streams<T, kRows, kColumns>;
  });
  const bool by_rows = p.c.column_stride == 1 && p.n >= kPieceLanes<T>;
  if (p.n <= kWidest && by_rows && p.m >= kLeastRowsInStreams)
    return kInOnePass.entries[p.n - 1](p);
  if (!streams_pay(p)) return 0;
  // One wide tile is better than two, which would leave the prefetcher idle during the second.
  const bool one_pass = p.n <= kWidest && (p.n == 1 || p.n > kDotColumns<T>);
  return one_pass ? kInOnePass.entries[p.n - 1](p) : dot_in_streams<T, kDotRows>(p);
}

template <class T>
void dot(const DirectGemm<T>& p) {
  const Index done = dot_in_streams_if_faster(p);
  dot_rows(p, p.m - done, p.a.at(done, 0), p.c.at(done, 0));
}

}  // namespace kerf::KERF_SET
