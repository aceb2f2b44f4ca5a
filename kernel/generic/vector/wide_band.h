// Level 2 on wider bands, for sets without masks. A group of columns would have ragged ends, so
// each is taken alone, and its last vector overlaps the one before it.
#pragma once

#include "kernel/generic/vector/column_group.h"
#include "kernel/generic/vector/thin_band.h"

namespace kerf::KERF_SET {

// The next column would load y one element further on than this one has just stored it, which
// stalls. So short columns are cut into blocks, which take turns.
template <class T, class Visit>
KERF_INLINE void for_each_column_apart(const Banded<const T>& a, Range columns, Visit visit) {
  const Index length = a.below + a.above + 1;
  const Index apart = length > 24 * kLanes<T> ? 1 : max(columns.size() / 8, length) | 1;
  for (Index first = columns.begin; first < min(columns.begin + apart, columns.end); ++first)
    for (Index j = first; j < columns.end; j += apart) visit(j);
}

template <class T>
KERF_INLINE Index rows_in_last_vector(Index rows) {
  return ((rows - 1) & (kLanes<T> - 1)) + 1;
}

// Over these rows, y += factor * column, or the dot product of the column and x, or both.
template <class T, ColumnWork kWork>
struct BandColumn {
  static constexpr bool kAdds = kWork != ColumnWork::kDotting, kDots = kWork != ColumnWork::kAdding;

  const T* x;
  T* y;
  bool conjugate_added, conjugate_dotted;

  KERF_INLINE T pass(const T* column, Range rows, T factor) const {
    if (rows.size() < kLanes<T>) [[unlikely]] {
      T dot = 0;
      for (Index i = rows.begin; i < rows.end; ++i) {
        if constexpr (kDots) dot = plus_product(dot, conjugate(column[i], conjugate_dotted), x[i]);
        if constexpr (kAdds)
          y[i] = plus_product(y[i], conjugate(column[i], conjugate_added), factor);
      }
      return dot;
    }
    const Real<T> sign = kIsComplex<T> && conjugate_added ? -1 : 1;
    const V straight = alternate<V>(real(factor), sign * real(factor));
    const V crossed = alternate<V>(-sign * imaginary(factor), imaginary(factor));
    const auto added = [&](V v, Index i) __attribute__((always_inline)) {
      if constexpr (kIsComplex<T>) {
        return multiply_add(swap_parts(v), crossed, multiply_add(v, straight, Wide<T>::get(y + i)));
      } else {
        return times_plus(factor, v, Wide<T>::get(y + i));
      }
    };
    const Index last = rows.end - kLanes<T>;
    const V end = Wide<T>::get(column + last);
    V end_of_y{}, sums[2][kParts<T>]{};
    if constexpr (kAdds) end_of_y = added(end, last);
    if constexpr (kDots) {
      const Index own = rows_in_last_vector<T>(rows.size()) * kParts<T>;
      add_dot(keep_last(end, own), keep_last(Wide<T>::get(x + last), own), sums);
    }
    for (Index i = rows.begin; i < last; i += kLanes<T>) {
      const V v = in_register(Wide<T>::get(column + i));
      if constexpr (kAdds) Wide<T>::put(y + i, added(v, i));
      if constexpr (kDots) add_dot(v, Wide<T>::get(x + i), sums);
    }
    if constexpr (kAdds) Wide<T>::put(y + last, end_of_y);
    const auto total = [&](int part) __attribute__((always_inline)) {
      return fold_to_element<T>(sums[0][part] + sums[1][part], kAdd);
    };
    if constexpr (kIsComplex<T>) {
      // The crossed sum has the column's parts swapped, where finish_dot expects those of x.
      return finish_dot<T>(total(0), swap_parts(total(1)), conjugate_dotted);
    } else {
      return total(0);
    }
  }

 private:
  using V = typename Wide<T>::V;

  // Two chains of sums take turns.
  KERF_INLINE static void add_dot(V v, V along, V (&sums)[2][kParts<T>]) {
    KERF_UNROLL
    for (int part = 0; part < kParts<T>; ++part) {
      const V sum = multiply_add(part == 0 ? v : swap_parts(v), along, sums[0][part]);
      sums[0][part] = std::exchange(sums[1][part], sum);
    }
  }
};

// Each copies the band's description, which a store could otherwise be thought to change.
template <class T>
[[gnu::noinline]] void wide_gemv_n(const Banded<const T>& given, bool conjugate_a, T alpha,
                                   Strided<const T> x, T* y) {
  const Banded<const T> a = given.block({0, given.m}, {0, given.n});
  const BandColumn<T, ColumnWork::kAdding> column{.y = y, .conjugate_added = conjugate_a};
  for_each_column_apart(
      a, a.columns_with_rows(), [&](Index j) __attribute__((always_inline)) {
        column.pass(a.column(j), a.rows_of(j), scaled(alpha, x[j]));
      });
}

// Where no end of the matrix cuts them short, columns have one length. Each is then dotted with x
// one element further on than the last, and several can share a loop.
template <int kCount, class T>
KERF_INLINE void dot_whole_columns(const T* column, Index ld, Index length, const T* x,
                                   bool conjugated, T (&dots)[kCount]) {
  using V = typename Wide<T>::V;
  constexpr int kSums = kCount * kParts<T>;
  V sums[kSums]{};
  const auto step = [&](Index i, auto kept) __attribute__((always_inline)) {
    const Lines<const T, kCount> columns(column + i, ld + 1);
    KERF_UNROLL
    for (int c = 0; c < kCount; ++c) {
      const V v = in_register(kept(Wide<T>::get(columns[c]))),
              along = kept(Wide<T>::get(x + i + c));
      sums[c * kParts<T>] = multiply_add(v, along, sums[c * kParts<T>]);
      if constexpr (kIsComplex<T>)
        sums[2 * c + 1] = multiply_add(v, swap_parts(along), sums[2 * c + 1]);
    }
  };
  const Index last = length - kLanes<T>;
  step(last, [own = rows_in_last_vector<T>(length) * kParts<T>](V v) { return keep_last(v, own); });
  for (Index i = 0; i < last; i += kLanes<T>) step(i, [](V v) { return v; });
  if constexpr (kIsComplex<T>) sign_complex_dots(sums, conjugated, false);
  constexpr int kWidth = min(kSums, kLanes<Real<T>>);
  KERF_UNROLL
  for (int first = 0; first < kSums; first += kWidth)
    store(parts_of(dots) + first, totals<kWidth, kParts<T>>(sums + first, kWidth));
}

template <class T>
[[gnu::noinline]] void wide_gemv_t(const Banded<const T>& given, bool conjugate_a, T alpha,
                                   const T* x, T beta, Strided<T> y) {
  constexpr int kCount = 4;
  const Banded<const T> a = given.block({0, given.m}, {0, given.n});
  const BandColumn<T, ColumnWork::kDotting> column{.x = x, .conjugate_dotted = conjugate_a};
  const Index length = a.below + a.above + 1;
  const Range whole{a.above, a.growth == 0 && length >= kLanes<T> ? min(a.n, a.m - a.below) : 0};
  const auto finish = [&](Index j, T dot) __attribute__((always_inline)) {
    y[j] = beta == T(0) ? scaled(alpha, dot) : scaled(beta, y[j]) + scaled(alpha, dot);
  };
  for (Index j = 0; j < a.n;) {
    if (j < whole.begin || j + kCount > whole.end) {
      finish(j, column.pass(a.column(j), a.rows_of(j), 0));
      ++j;
      continue;
    }
    T dots[kCount];
    const Index top = j - a.above;
    dot_whole_columns(a.data + j * a.ld + top, a.ld, length, x + top, conjugate_a, dots);
    KERF_UNROLL
    for (const T dot : dots) finish(j++, dot);
  }
}

// A chunk of x is overwritten only when no later one needs it.
template <class T>
[[gnu::noinline]] void wide_trmv(const Banded<const T>& given, TriangularForm form, T* x) {
  Banded<const T> a = given;
  if (form.unit) --(form.lower ? a.above : a.below);
  for_each_chunk<T>(a.n, form.lower != form.transposed, [&](Range columns, T* aside) {
    const Banded<const T> chunk = a.block({0, a.n}, columns);
    T* own = x + columns.begin;
    if (form.transposed) {
      wide_gemv_t<T>(chunk, form.conjugated, 1, x, 0, {aside, 1});
      return merge_chunk<T>(chunk.n, 1, aside, form.unit ? 1 : 0, {own, 1});
    }
    for_each_element(
        chunk.n, aside, KERF_STEP(Index i) {
          E::put(aside + i, E::get(own + i));
          if (!form.unit) E::put(own + i, typename E::V{});
        });
    wide_gemv_n<T>(chunk, form.conjugated, 1, {aside, 1}, x);
  });
}

// For a block on the diagonal.
template <class T>
[[gnu::noinline]] void wide_symv(const Banded<const T>& given, Range columns,
                                 const SymvVectors<T>& p) {
  const Banded<const T> a = given.block({0, given.m}, {0, given.n});
  const T alpha = p.alpha;
  const BandColumn<T, ColumnWork::kBoth> column{p.x_rows, p.y_rows, p.conjugated, !p.conjugated};
  for_each_column_apart(
      a, columns, [&](Index j) __attribute__((always_inline)) {
        const Range stored = a.rows_of(j);
        const Range beside = a.above == 0 ? Range{j + 1, stored.end} : Range{stored.begin, j};
        const T dot = column.pass(a.column(j), beside, scaled(alpha, column.x[j]));
        column.y[j] = column.y[j] + scaled(alpha, dot + real(a.column(j)[j]) * column.x[j]);
      });
}

}  // namespace kerf::KERF_SET
