// The one inner loop of level 2: a pass down a few columns, which adds multiples of them to y,
// takes their dot products with x, or both.
#pragma once

#include "kernel/banded.h"
#include "kernel/generic/simd/elements.h"

namespace kerf::KERF_SET {

template <class T, int kCount>
KERF_INLINE void find_columns(const Banded<const T>& a, Index j, const T* (&columns)[kCount]) {
  Index distance = a.ld + j * a.growth;
  columns[0] = a.column(j);
  KERF_UNROLL
  for (int c = 1; c < kCount; ++c, distance += a.growth) columns[c] = columns[c - 1] + distance;
}

template <class T, int kCount, bool kAdds, bool kDots>
struct ColumnGroup {
  const T* x;
  T* y;
  bool conjugate_added, conjugate_dotted;
  T factors[kCount];
  T dots[kCount];

  // Over the same rows of every column.
  KERF_INLINE void pass(const T* const (&columns)[kCount], Range rows) {
    Sums<Wide<T>> wide;
    KERF_UNROLL
    for (auto& sum : wide) sum = typename Wide<T>::V{};
    Sums<Single<T>> single;
    narrow_down<Wide<T>>(columns, rows.begin, rows.end, wide, single);
    KERF_UNROLL
    for (int c = 0; c < (kDots ? kCount : 0); ++c) {
      if constexpr (kIsComplex<T>) {
        dots[c] = finish_dot<T>(single[2 * c], single[2 * c + 1], conjugate_dotted);
      } else {
        dots[c] = single[c];
      }
    }
  }

  // Over the stored rows within `limits` of the columns from j on: together where all have them.
  // kWhole says that the matrix is no band, so that they all do.
  template <bool kWhole>
  KERF_INLINE void pass(const Banded<const T>& a, Index j, const T* const (&columns)[kCount],
                        Range limits) {
    if constexpr (kWhole) return pass(columns, limits);
    const auto rows_of = [&](int c) {
      const Range stored = a.rows_of(j + c);
      return Range{max(stored.begin, limits.begin), min(stored.end, limits.end)};
    };
    const Range first = rows_of(0), last = rows_of(kCount - 1);
    const Range shared{last.begin, max(last.begin, first.end)};
    pass(columns, shared);
    if (first.begin == shared.begin && last.end == shared.end) return;
    KERF_UNROLL
    for (int c = 0; c < kCount; ++c) {
      const Range own = rows_of(c);
      ragged(columns[c], c, {own.begin, min(own.end, shared.begin)});
      ragged(columns[c], c, {shared.end, own.end});
    }
  }

  // Over whole columns. A rectangle has no ragged ends to look for.
  template <bool kRectangle>
  KERF_INLINE void pass_down(const Banded<const T>& a, Index j) {
    const T* columns[kCount];
    if constexpr (kRectangle) {
      KERF_UNROLL
      for (int c = 0; c < kCount; ++c)
        columns[c] = c == 0 ? a.data + j * a.ld : columns[c - 1] + a.ld;
    } else {
      find_columns(a, j, columns);
    }
    pass<kRectangle>(a, j, columns, {0, a.m});
  }

 private:
  static constexpr int kSums = kDots ? kCount * kParts<T> : 1;
  template <class E>
  using Sums = typename E::V[kSums];

  // Takes what rows it can at this width, and passes the rest and the sums on to the next.
  template <class E>
  KERF_INLINE void narrow_down(const T* const (&columns)[kCount], Index i, Index end, Sums<E>& sums,
                               Sums<Single<T>>& totals) const {
    run<E>(columns, i, end, sums);
    if constexpr (E::kSize > kPieceLanes<T>) {
      using Next = Elements<T, E::kSize / 2>;
      Sums<Next> halves;
      KERF_UNROLL
      for (int s = 0; s < kSums; ++s) halves[s] = low_half(sums[s]) + high_half(sums[s]);
      narrow_down<Next>(columns, i, end, halves, totals);
    } else {
      KERF_UNROLL
      for (int s = 0; s < kSums; ++s) totals[s] = fold_to_element<T>(sums[s], kAdd);
      if constexpr (E::kSize > 1) run<Single<T>>(columns, i, end, totals);
    }
  }

  KERF_INLINE void ragged(const T* column, int c, Range rows) {
    for (Index i = rows.begin; i < rows.end; ++i) {
      const T element = column[i];
      if constexpr (kDots)
        dots[c] = plus_product(dots[c], conjugate(element, conjugate_dotted), x[i]);
      if constexpr (kAdds)
        y[i] = plus_product(y[i], conjugate(element, conjugate_added), factors[c]);
    }
  }

  template <class E>
  KERF_INLINE void run(const T* const (&columns)[kCount], Index& i, Index end,
                       Sums<E>& sums) const {
    using V = typename E::V;
    using R = Real<T>;
    // Two chains for y: the real and imaginary parts of the factors, or else every other column.
    constexpr int kChains = kIsComplex<T> || kCount > 4 ? 2 : 1;
    for (; i + E::kSize <= end; i += E::kSize) {
      V added[2] = {}, along{};
      if constexpr (kDots) along = E::get(x + i);
      KERF_UNROLL
      for (int c = 0; c < kCount; ++c) {
        V v = E::get(columns[c] + i);
        if constexpr (kIsComplex<T> || (kAdds && kDots)) v = in_register(v);
        KERF_UNROLL
        for (int part = 0; part < kParts<T>; ++part) {
          const int term = c * kParts<T> + part;
          if constexpr (kAdds) {
            const V factor = broadcast<V>(part == 0 ? real(factors[c]) : imaginary(factors[c]));
            V& chain = added[term % kChains];
            chain = term < kChains ? v * factor : multiply_add(v, factor, chain);
          }
          if constexpr (kDots && kIsComplex<T>) {
            sums[term] = multiply_add(v, part == 0 ? along : swap_parts(along), sums[term]);
          } else if constexpr (kDots) {
            sums[term] = multiply_add(v, along, sums[term]);
          }
        }
      }
      if constexpr (kAdds && kIsComplex<T>) {
        const R sign = conjugate_added ? -1 : 1;
        const V sum = multiply_add(added[0], alternate<V>(R(1), sign), E::get(y + i));
        E::put(y + i, multiply_add(swap_parts(added[1]), alternate<V>(-sign, R(1)), sum));
      } else if constexpr (kAdds) {
        E::put(y + i, E::get(y + i) + (kChains == 2 ? added[0] + added[1] : added[0]));
      }
      // Half a width fits only once.
      if constexpr (E::kSize < kLanes<T> && E::kSize >= kPieceLanes<T>) return void(i += E::kSize);
    }
  }
};

}  // namespace kerf::KERF_SET
