// trmv and trsv, for full, banded and packed storage: a few columns at a time, each group a small
// block on the diagonal and a pass down the rest.
#pragma once

#include "kernel/generic/vector/level2.h"

namespace kerf::KERF_SET {

template <class R>
KERF_INLINE R quotient(R x, R y) {
  return x / y;
}

// Out of line: it is hundreds of bytes of code, and each block would have it eight times.
template <class R>
[[gnu::noinline]] Complex<R> quotient(Complex<R> x, Complex<R> y) {
  return x / y;
}

// Within a small block on the diagonal, x = op(A) * x or its inverse. kForward says that op(A) is
// lower triangular, so that an element depends on those before it.
template <int kCount, bool kTransposed, bool kForward, bool kSolve, class T>
KERF_INLINE void diagonal_block(const T* const (&columns)[kCount], Index band, TriangularForm form,
                                T (&x)[kCount]) {
  // A factor, since a branch at every element would treble the code.
  const Real<T> sign = form.conjugated ? -1 : 1;
  const auto element = [&](int row, int column) __attribute__((always_inline)) {
    T stored = kTransposed ? columns[row][column] : columns[column][row];
    if constexpr (kIsComplex<T>) stored.im *= in_register(sign);
    return stored;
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

template <int kCount, bool kTransposed, bool kSolve, class T>
KERF_INLINE void either_diagonal_block(const T* const (&columns)[kCount], Index band,
                                       TriangularForm form, T (&x)[kCount]) {
  if (kCount == 1 || form.lower != kTransposed) {
    diagonal_block<kCount, kTransposed, /*kForward=*/true, kSolve>(columns, band, form, x);
  } else {
    diagonal_block<kCount, kTransposed, /*kForward=*/false, kSolve>(columns, band, form, x);
  }
}

// A complex block is four times the code, and would not stay in registers anyway.
template <int kCount, bool kTransposed, bool kSolve, class T>
[[gnu::noinline]] void shared_diagonal_block(const T* const (&columns)[kCount], Index band,
                                             TriangularForm form, T (&x)[kCount]) {
  either_diagonal_block<kCount, kTransposed, kSolve>(columns, band, form, x);
}

// A product and a solve share the passes, which are most of the code.
template <class T, bool kWhole, bool kTransposed>
void trxv_columns(const Banded<const T>& a, TriangularForm form, Operation operation, T* x) {
  // Without masks, a band's product is wide_trmv's.
  const bool solve = operation == Operation::kSolve || !(kWhole || kHasMasks);
  const bool forward = form.lower != kTransposed;
  const auto group = KERF_GROUP(Index j) {
    keep_in_one_register(j);
    const T *columns[kCount], *in_block[kCount];
    find_columns(a, j, columns);
    constexpr ColumnWork kWork = kTransposed ? ColumnWork::kDotting : ColumnWork::kAdding;
    ColumnGroup<T, kCount, kWork> g{x, x, form.conjugated, form.conjugated};
    const Range outside = form.lower ? Range{j + kCount, a.m} : Range{0, j};
    if constexpr (kTransposed) g.template pass<kWhole>(a, j, columns, outside);
    const Index band = kWhole ? kCount : max(a.below, a.above);
    const auto finish = [&]<bool kSolve>(std::bool_constant<kSolve>)
        __attribute__((always_inline)) {
      T own[kCount];
      KERF_UNROLL
      for (int c = 0; c < kCount; ++c) {
        own[c] = kTransposed && kSolve ? x[j + c] - g.dots[c] : x[j + c];
        g.factors[c] = own[c];
        in_block[c] = columns[c] + j;
      }
      if constexpr (kIsComplex<T> && kCount > 1) {
        shared_diagonal_block<kCount, kTransposed, kSolve>(in_block, band, form, own);
      } else {
        either_diagonal_block<kCount, kTransposed, kSolve>(in_block, band, form, own);
      }
      KERF_UNROLL
      for (int c = 0; c < kCount; ++c) {
        x[j + c] = kTransposed && !kSolve ? own[c] + g.dots[c] : own[c];
        if (kSolve) g.factors[c] = -own[c];
      }
    };
    solve ? finish(std::true_type()) : finish(std::false_type());
    if constexpr (!kTransposed) g.template pass<kWhole>(a, j, columns, outside);
  };
  // The columns that fill no group are taken one by one, at the end where columns are shortest.
  constexpr Index kGroup = at_once(kWhole && !kIsComplex<T> ? 8 : 4);
  const bool ascending = forward == solve;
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

template <class T, bool kWhole>
KERF_INLINE auto trxv_kernel(TriangularForm form) {
  return form.transposed ? trxv_columns<T, kWhole, true> : trxv_columns<T, kWhole, false>;
}

template <class T>
void trxv(const Banded<const T>& a, TriangularForm form, Operation operation, T* x) {
  const bool solve = operation == Operation::kSolve;
  if (is_thin(a, solve ? kMostDiagonalsInASolve : most_diagonals<T>(form.transposed)))
    return (solve ? thin_trsv<T> : thin_trmv<T>)(a, form, x);
  if (a.is_whole_triangle()) return trxv_kernel<T, /*kWhole=*/true>(form)(a, form, operation, x);
  if constexpr (!kHasMasks)
    if (!solve) return wide_trmv(a, form, x);
  trxv_kernel<T, /*kWhole=*/false>(form)(a, form, operation, x);
}

}  // namespace kerf::KERF_SET
