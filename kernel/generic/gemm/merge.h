// Adds sums that were gathered elsewhere to C, as a tile would have.
#pragma once

#include "kernel/generic/gemm/pack.h"

namespace kerf::KERF_SET {

template <class V, class T, class GetOld>
KERF_INLINE V merged(V sum, T alpha, T beta, GetOld old) {
  if (alpha != 1) sum *= alpha;
  return beta != 0 ? multiply_add(broadcast<V>(beta), old(), sum) : sum;
}

// The rows must fill at least one V.
template <class V, class T>
KERF_INLINE void merge_column(const T* sums, Index rows, T alpha, T beta, T* c) {
  constexpr Index kWidth = kBytes<V> / kBytes<T>;
  const auto at = [=](Index i) {
    return merged(load<V>(sums + i), alpha, beta, [=] { return load<V>(c + i); });
  };
  const V last = at(rows - kWidth);
  for (Index i = 0; i < rows - kWidth; i += kWidth) store(c + i, at(i));
  store(c + rows - kWidth, last);
}

template <class T>
KERF_INLINE void merge_columns(View<const T> sums, Index rows, Index columns, T alpha, T beta,
                               View<T> c, TriangleMask mask) {
  if (mask.uplo == Uplo::kAll && sums.column_stride == rows && c.column_stride == rows) {
    rows *= columns;
    columns = 1;
  }
  for (Index j = 0; j < columns; ++j) {
    const Range own = mask.rows_of(j, rows);
    const T* from = sums.data + own.begin + j * sums.column_stride;
    T* to = c.data + own.begin + j * c.column_stride;
    if (own.size() >= kLanes<T>) {
      merge_column<Simd<T>>(from, own.size(), alpha, beta, to);
    } else if (own.size() >= kPieceLanes<T>) {
      merge_column<Simd<T, kPieceLanes<T>>>(from, own.size(), alpha, beta, to);
    } else if (own.size() > 0) {
      merge_column<T>(from, own.size(), alpha, beta, to);
    }
  }
}

// For sums with contiguous rows, which are transposed on the way. Unless there is only one row, the
// columns must be a multiple of kPieceLanes: an overlapping last step would add some twice.
template <class T, class Rows>
void merge_transposed(const T* sums, Index stride, Index height, Index columns, T alpha, T beta,
                      T* c, Index ldc) {
  const Rows rows(height);
  const auto put = [=](auto* to, auto sum) __attribute__((always_inline)) {
    rows.put(to, 0, merged(sum, alpha, beta, [=] { return rows.get(to, 0); }));
  };
  if constexpr (Rows::kWidth == 1) {
    for (Index j = 0; j < columns; ++j) put(c + j * ldc, sums[j]);
  } else {
    transpose_rows(rows, sums, stride, columns, c, ldc, put);
  }
}

template <class T>
void merge(const View<const T>& sums, Index rows, Index columns, T alpha, T beta, const View<T>& c,
           const TriangleMask& mask) {
  if (sums.row_stride == 1) {
    return merge_columns<T>({sums.data, 1, sums.column_stride}, rows, columns, alpha, beta,
                            {c.data, 1, c.column_stride}, {mask.uplo, mask.slope, mask.shift});
  }
  static constexpr auto kTransposing =
      table_by_size<kLanes<T>>([]<int kRows>() { return &merge_transposed<T, RowsFor<T, kRows>>; });
  const auto strips = [&](Index height, Index j, Index width) {
    for (Index i = 0; i < rows; i += height) {
      const Index own = min(height, rows - i);
      kTransposing.entries[own - 1](sums.at(i, j), sums.row_stride, own, width, alpha, beta,
                                    c.at(i, j), c.column_stride);
    }
  };
  // Few enough columns at a time that their lines of C stay in L1 from one strip to the next.
  const Index whole = round_down(columns, kPieceLanes<T>), block = rows > kLanes<T> ? 32 : whole;
  for (Index j = 0; j < whole; j += block) strips(kLanes<T>, j, min(block, whole - j));
  if (whole < columns) strips(1, whole, columns - whole);
}

template <class R>
void merge_three(const R* sums, Index rows, Index columns, Complex<R> alpha, R beta, Complex<R>* c,
                 Index ldc) {
  using T = Complex<R>;
  const Index apart = rows * columns;
  const auto put = [=]<class E>(E, typename E::V v, T * to) __attribute__((always_inline)) {
    v = imaginary(alpha) == 0 ? v * alpha.re : times(alpha, v);
    E::put(to, beta == 0 ? v : times_plus(beta, E::get(to), v));
  };
  for (Index j = 0; j < columns; ++j, sums += rows, c += ldc) {
    Index i = 0;
    for (; i + kLanes<R> <= rows; i += kLanes<R>) {
      using V = Simd<R>;
      const V p = load<V>(sums + i), q = load<V>(sums + apart + i);
      const V re = p - q, im = load<V>(sums + 2 * apart + i) - p - q;
      constexpr int kCount = kLanes<R>;
      __builtin_prefetch(c + i + 2 * ldc);
      put(Wide<T>(), shuffle<[](int lane) { return lane / 2 + lane % 2 * kCount; }>(re, im), c + i);
      put(Wide<T>(),
          shuffle<[](int lane) { return (lane + kCount) / 2 + lane % 2 * kCount; }>(re, im),
          c + i + kLanes<T>);
    }
    for (; i < rows; ++i) {
      const R p = sums[i], q = sums[apart + i];
      put(Single<T>(), alternate<typename Single<T>::V>(p - q, sums[2 * apart + i] - p - q), c + i);
    }
  }
}

}  // namespace kerf::KERF_SET
