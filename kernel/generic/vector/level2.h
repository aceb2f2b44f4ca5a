// Level 2, once for full, banded and packed storage: each routine walks the columns in groups.
#pragma once

#include "kernel/generic/gemm/outer.h"
#include "kernel/generic/vector/column_group.h"
#include "kernel/generic/vector/narrow_band.h"
#include "kernel/generic/vector/wide_band.h"

#define KERF_GROUP(...) [&]<int kCount>(__VA_ARGS__) __attribute__((always_inline))

namespace kerf::KERF_SET {

// Calls group<kCount>(j) to cover the columns, with the largest of the counts that still fits.
template <int... kCounts, class Group>
KERF_INLINE void for_each_group(Range columns, Group group) {
  Index j = columns.begin;
  const auto cover = KERF_GROUP() {
    for (; j + kCount <= columns.end; j += kCount) group.template operator()<kCount>(j);
  };
  (cover.template operator()<kCounts>(), ...);
}

template <class T>
constexpr int kBandGroup = kHasMasks ? 8 / kParts<T> : 4;

template <class T, bool kRectangle>
[[gnu::noinline]] void gemv_n_columns(const Banded<const T>& a, bool conjugate_a, T alpha,
                                      Strided<const T> x, T* y) {
  const auto group = KERF_GROUP(Index j) {
    ColumnGroup<T, kCount, true, false> g{.y = y, .conjugate_added = conjugate_a};
    KERF_UNROLL
    for (int c = 0; c < kCount; ++c) g.factors[c] = scaled(alpha, x[j + c]);
    g.template pass_down<kRectangle>(a, j);
  };
  if constexpr (kRectangle) {
    for_each_group<8 / kParts<T>, 4 / kParts<T>, 1>({0, a.n}, group);
  } else {
    for_each_group<kBandGroup<T>, 1>(a.columns_with_rows(), group);
  }
}

template <class T>
void gemv_n(const Banded<const T>& a, bool conjugate_a, T alpha, Strided<const T> x, T* y) {
  if (x.stride == 1 && is_narrow(a, most_diagonals<T>(false)))
    return narrow_gemv<T>({a, false, conjugate_a}, alpha, x.data, 1, {y, 1});
  if (!a.is_rectangle()) {
    if constexpr (kHasMasks)
      return gemv_n_columns<T, false>(a, conjugate_a, alpha, x, y);
    else
      return wide_gemv_n(a, conjugate_a, alpha, x, y);
  }
  // If y fits one of gemm's tiles, it stays in registers. Each column's multiply-adds then wait for
  // those of the column before, which costs little once a column is longer than a cache line.
  if constexpr (!kIsComplex<T>)
    if (kCacheLine < a.m * kBytes<T> && a.m <= kMostVectors * kLanes<T>)
      return outer<T>({.m = a.m,
                       .n = 1,
                       .k = a.n,
                       .alpha = alpha,
                       .beta = 1,
                       .a = {a.data, 1, a.ld},
                       .b = {x.data, x.stride, 0},
                       .c = {y, 1, 0},
                       .a_ahead = exceeds_l1<T>(a.m, a.n) ? 8 * a.ld : 0});
  gemv_n_columns<T, true>(a, conjugate_a, alpha, x, y);
}

template <class T, bool kRectangle>
[[gnu::noinline]] void gemv_t_columns(const Banded<const T>& a, bool conjugate_a, T alpha,
                                      const T* x, T beta, Strided<T> y) {
  const auto group = KERF_GROUP(Index j) {
    ColumnGroup<T, kCount, false, true> g{.x = x, .conjugate_dotted = conjugate_a};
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
template <class T>
void gemv_t_in_tiles(const Banded<const T>& a, T alpha, const T* x, T beta, Strided<T> y,
                     bool beyond_l2) {
  const DirectGemm<T> p{
      a.n, 1, a.m, alpha, beta, {a.data, a.ld, 1}, {x, 1, 0}, {y.data, y.stride, 0}};
  const Index done = streams_pay(p, beyond_l2) ? dot_in_streams<T, 8, 1>(p) : 0;
  for_each_group<8, 4, 3, 2, 1>(
      {done, a.n}, KERF_GROUP(Index j) { dot_tile<T, kCount, 1>(p, p.a.at(j, 0), x, &y[j]); });
}

template <class T>
void gemv_t(const Banded<const T>& a, bool conjugate_a, T alpha, const T* x, T beta, Strided<T> y,
            [[maybe_unused]] bool beyond_l2) {
  if (is_narrow(a, most_diagonals<T>(true)))
    return narrow_gemv<T>({a, true, conjugate_a}, alpha, x, beta, y);
  if (!a.is_rectangle()) {
    if constexpr (kHasMasks)
      return gemv_t_columns<T, false>(a, conjugate_a, alpha, x, beta, y);
    else
      return wide_gemv_t(a, conjugate_a, alpha, x, beta, y);
  }
  if constexpr (!kIsComplex<T>)
    if (a.m >= kLanes<T>) return gemv_t_in_tiles(a, alpha, x, beta, y, beyond_l2);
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
    ColumnGroup<T, kCount, true, true> g{p.x_rows, p.y_rows, conjugated, !conjugated};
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
  if constexpr (kRegisters >= 32 && (kWhole || kHasMasks)) {
    for_each_group<8 / kParts<T>, 4 / kParts<T>, 1>(range, group);
  } else {
    for_each_group<4 / kParts<T>, 1>(range, group);
  }
}

template <class T>
void symv(const Banded<const T>& a, Range columns, const SymvVectors<T>& p) {
  constexpr Uplo kLower = Uplo::kLower, kUpper = Uplo::kUpper;
  if (p.x_rows != p.x_columns) return symv_columns<T, Uplo::kAll, false>(a, columns, p);
  if (columns.size() == a.n && is_narrow(a, kMostDiagonalsUsedTwice)) return narrow_symv(a, p);
  if (a.is_whole_triangle())
    return (a.above == 0 ? symv_columns<T, kLower, true>
                         : symv_columns<T, kUpper, true>)(a, columns, p);
  if constexpr (kHasMasks) {
    (a.above == 0 ? symv_columns<T, kLower, false> : symv_columns<T, kUpper, false>)(a, columns, p);
  } else {
    wide_symv(a, columns, p);
  }
}

KERF_INLINE float quotient(float x, float y) { return x / y; }
KERF_INLINE double quotient(double x, double y) { return x / y; }
// A complex division is long, and a tile has many.
template <class R>
[[gnu::noinline]] Complex<R> quotient(Complex<R> x, Complex<R> y) {
  return x / y;
}

// Within a small block on the diagonal, x = op(A) * x or its inverse. kForward says that op(A) is
// lower triangular, so that an element depends on those before it.
template <int kCount, bool kTransposed, bool kForward, bool kSolve, class T>
KERF_INLINE void diagonal_block(const T* const (&columns)[kCount], Index band, TriangularForm form,
                                T (&x)[kCount]) {
  const auto element = [&](int row, int column) {
    return conjugate(kTransposed ? columns[row][column] : columns[column][row], form.conjugated);
  };
  KERF_UNROLL
  for (int turn = 0; turn < kCount; ++turn) {
    const int i = kForward == kSolve ? turn : kCount - 1 - turn;
    if (!kSolve && !form.unit) x[i] = element(i, i) * x[i];
    KERF_UNROLL
    for (int distance = kForward ? i : kCount - 1 - i; distance > 0; --distance) {
      const int other = kForward ? i - distance : i + distance;
      if (distance > band) continue;
      x[i] = plus_product(x[i], kSolve ? -element(i, other) : element(i, other), x[other]);
    }
    // As in the reference, a zero stays zero here even over a zero pivot.
    if (kSolve && !form.unit && (kTransposed || x[i] != T(0))) x[i] = quotient(x[i], element(i, i));
  }
}

template <class T, bool kWhole, bool kTransposed, bool kSolve>
void trxv_columns(const Banded<const T>& a, TriangularForm form, T* x) {
  const bool forward = form.lower != kTransposed;
  const auto group = KERF_GROUP(Index j) {
    keep_in_one_register(j);
    const T *columns[kCount], *in_block[kCount];
    find_columns(a, j, columns);
    ColumnGroup<T, kCount, !kTransposed, kTransposed> g{x, x, form.conjugated, form.conjugated};
    const Range outside = form.lower ? Range{j + kCount, a.m} : Range{0, j};
    if constexpr (kTransposed) g.template pass<kWhole>(a, j, columns, outside);
    T own[kCount];
    KERF_UNROLL
    for (int c = 0; c < kCount; ++c) {
      own[c] = kTransposed && kSolve ? x[j + c] - g.dots[c] : x[j + c];
      g.factors[c] = own[c];
      in_block[c] = columns[c] + j;
    }
    const Index band = kWhole ? kCount : max(a.below, a.above);
    if (kCount == 1 || forward) {
      diagonal_block<kCount, kTransposed, true, kSolve>(in_block, band, form, own);
    } else {
      diagonal_block<kCount, kTransposed, false, kSolve>(in_block, band, form, own);
    }
    KERF_UNROLL
    for (int c = 0; c < kCount; ++c) {
      x[j + c] = kTransposed && !kSolve ? own[c] + g.dots[c] : own[c];
      if (kSolve) g.factors[c] = -own[c];
    }
    if constexpr (!kTransposed) g.template pass<kWhole>(a, j, columns, outside);
  };
  // The columns that fill no group are taken one by one, at the end where columns are shortest.
  constexpr Index kGroup = kWhole && !kIsComplex<T> ? 8 : 4;
  const bool ascending = forward == kSolve;
  const Index first = ascending == form.lower ? 0 : a.n % kGroup;
  for (Index done = 0; done < a.n;) {
    if (done >= first && done + kGroup <= a.n) {
      group.template operator()<kGroup>(ascending ? done : a.n - done - kGroup);
      done += kGroup;
    } else {
      group.template operator()<1>(ascending ? done : a.n - done - 1);
      ++done;
    }
  }
}

template <class T>
void trxv(const Banded<const T>& a, TriangularForm form, Operation operation, T* x) {
  const bool solve = operation == Operation::kSolve;
  if (is_narrow(a, solve ? kMostDiagonalsInASolve : most_diagonals<T>(form.transposed)))
    return (solve ? narrow_trsv<T> : narrow_trmv<T>)(a, form, x);
  if constexpr (!kHasMasks)
    if (!solve && !a.is_whole_triangle()) return wide_trmv(a, form, x);
  static constexpr auto kForms = table_by_size<8>([]<int kNumber>() {
    constexpr bool kSolve = ((kNumber - 1) & 1) != 0;
    constexpr bool kWhole = ((kNumber - 1) & 4) != 0 || !(kSolve || kHasMasks);
    return &trxv_columns<T, kWhole, ((kNumber - 1) & 2) != 0, kSolve>;
  });
  kForms.entries[4 * a.is_whole_triangle() + 2 * form.transposed + solve](a, form, x);
}

}  // namespace kerf::KERF_SET
