// The one inner loop of level 2: a pass down a few columns, which adds multiples of them to y,
// takes their dot products with x, or both.
#pragma once

#include "kernel/banded.h"
#include "kernel/generic/gemm/dot.h"

namespace kerf::KERF_SET {

enum class ColumnWork { kAdding, kDotting, kBoth };

template <class T, int kCount>
KERF_INLINE void find_columns(const Banded<T>& a, Index j, T* (&columns)[kCount]) {
  Index distance = a.ld + j * a.growth;
  columns[0] = a.column(j);
  KERF_UNROLL
  for (int c = 1; c < kCount; ++c, distance += a.growth) columns[c] = columns[c - 1] + distance;
}

// Which lanes of a step count: all, or with masks those of each column's own rows.
struct AllLanes {
  template <class E, class T>
  KERF_INLINE static auto get(const T* from, int /*column*/ = 0) {
    return E::get(from);
  }
  template <class E, class T>
  KERF_INLINE static void put(T* to, typename E::V v) {
    E::put(to, v);
  }
  template <class V>
  KERF_INLINE static V add(V a, V b, V sum, int /*column*/) {
    return multiply_add(a, b, sum);
  }
  template <class V>
  KERF_INLINE static V dot(V a, V b, V sum, int /*column*/) {
    return multiply_add(a, b, sum);
  }
};

// `added` and `dotted` give a column's mask, of which the second covers the first.
template <class Added, class Dotted>
struct MaskedLanes {
  unsigned rows;
  Added added;
  Dotted dotted;

  template <class E, class T>
  KERF_INLINE auto get(const T* from) const {
    return load_lanes(parts_of(from), rows);
  }
  template <class E, class T>
  KERF_INLINE auto get(const T* from, int column) const {
    return load_lanes(parts_of(from), dotted(column));
  }
  template <class E, class T>
  KERF_INLINE void put(T* to, typename E::V v) const {
    store_lanes(parts_of(to), v, rows);
  }
  template <class V>
  KERF_INLINE V add(V a, V b, V sum, int column) const {
    return multiply_add_lanes(a, b, sum, added(column));
  }
  template <class V>
  KERF_INLINE V dot(V a, V b, V sum, int column) const {
    return multiply_add_lanes(a, b, sum, dotted(column));
  }
};

template <class Added, class Dotted>
MaskedLanes(unsigned, Added, Dotted) -> MaskedLanes<Added, Dotted>;

template <class T>
KERF_INLINE unsigned first_lanes(Index elements) {
  const Index lanes = elements * kParts<T>;
  return (1U << lanes) - 1;
}

// The mask of these elements of a vector, and of any beyond it that 32 bits reach.
template <class T>
KERF_INLINE unsigned lanes_between(Index begin, Index end) {
  const auto below = [](Index element) {
    return (std::uint64_t{1} << min(max(element * kParts<T>, 0), 32)) - 1;
  };
  return static_cast<unsigned>(below(end) & ~below(begin));
}

template <class T, int kCount, ColumnWork kWork>
struct ColumnGroup {
  static constexpr bool kAdds = kWork != ColumnWork::kDotting, kDots = kWork != ColumnWork::kAdding;
  using Columns = const T* const (&)[kCount];

  const T* x;
  T* y;
  bool conjugate_added, conjugate_dotted;
  T factors[kCount];
  T dots[kCount];
  Index shortest_realigned = 14 * kLanes<T>;  // For a triangle, whose short columns are in L1.

  // Over the same rows of every column.
  template <bool kMasksLastRows = (kHasMasks && kDots)>
  KERF_INLINE void pass(Columns columns, Range rows) {
    Sums<Wide<T>> wide;
    clear(wide);
    run_wide(columns, rows.begin, rows.end, wide);
    if constexpr (kMasksLastRows) {
      run_last(columns, rows.begin, rows.end, wide);
      add_up(wide);
    } else {
      Sums<Single<T>> single;
      pass_in_halves<Wide<T>>(columns, rows.begin, rows.end, wide, single);
      KERF_UNROLL
      for (int c = 0; c < (kDots ? kCount : 0); ++c) {
        if constexpr (kIsComplex<T>) {
          dots[c] = finish_dot<T>(single[2 * c], single[2 * c + 1], conjugate_dotted);
        } else {
          dots[c] = single[c];
        }
      }
    }
  }

  // Over the stored rows within `limits` of the columns from j on: together where all have them.
  // kWhole says that the matrix is no band, so that they all do.
  template <bool kWhole>
  KERF_INLINE void pass(const Banded<const T>& a, Index j, Columns columns, Range limits) {
    if constexpr (kWhole) {
      // In a triangle x has just been stored, and a wide load would have to wait for that.
      pass<false>(columns, limits);
    } else if constexpr (kHasMasks) {
      pass_with_masks<Uplo::kAll>(a, j, columns, limits);
    } else {
      const Index begin = max(a.rows_of(j + kCount - 1).begin, limits.begin);
      const Range shared{begin, max(begin, min(a.rows_of(j).end, limits.end))};
      pass(columns, shared);
      if constexpr (kCount > 1) ragged_ends(a, j, columns, limits, shared);
    }
  }

  // The same. If the matrix is a triangle of a Hermitian one, the real parts of its diagonal are
  // dotted, and not added. Vectors begin at the same rows in every group, so that each load of y
  // can take its value from one earlier store.
  template <Uplo kUplo>
  KERF_INLINE void pass_with_masks(const Banded<const T>& a, Index j, Columns columns,
                                   Range limits) {
    // The rows that the first column adds. Each next column has them one further down.
    const Range own{j - a.above + (kUplo == Uplo::kLower), j + a.below + (kUplo != Uplo::kUpper)};
    const Range shared{max(own.begin + kCount - 1, limits.begin), min(own.end, limits.end)};
    const Index end = min(j + kCount + a.below, limits.end);
    Sums<Wide<T>> sums;
    clear(sums);
    for (Index i = max(j - a.above, limits.begin) & -kLanes<T>; i < end;) {
      if (i >= shared.begin && i + kLanes<T> <= shared.end) {
        run<Wide<T>>(columns, i, shared.end, sums);
        continue;
      }
      const Index top = i - (kCount - 1);
      const unsigned rows = lanes_between<T>(limits.begin - i, limits.end - i);
      const unsigned added = lanes_between<T>(own.begin - top, own.end - top);
      const unsigned diagonal = kUplo == Uplo::kAll ? 0 : lanes_between<T>(j - top, j + 1 - top);
      const auto shifted = [rows](unsigned first) {
        return [=](int c) { return first >> (kCount - 1 - c) * kParts<T> & rows; };
      };
      step<Wide<T>>(i, sums,
                    MaskedLanes{rows, shifted(added), shifted(added | (diagonal & -diagonal))},
                    columns);
      i += kLanes<T>;
    }
    add_up(sums);
  }

  // The same for a whole triangle of this order, where the diagonal crosses only one vector.
  template <Uplo kUplo>
  KERF_INLINE void pass_triangle(Index order, Index j, Columns columns) {
    Sums<Wide<T>> sums;
    clear(sums);
    const Index crossed = j & -kLanes<T>;
    Index i = kUplo == Uplo::kLower ? crossed + kLanes<T> : 0;
    const unsigned rows = first_lanes<T>(min(order - crossed, kLanes<T>));
    const unsigned first = 1U << (j - crossed) * kParts<T>;
    const auto added = [=](int c) {
      const unsigned edge = first << (kUplo == Uplo::kLower ? c + 1 : c) * kParts<T>;
      return kUplo == Uplo::kLower ? -edge & rows : edge - 1;
    };
    const auto dotted = [=](int c) {
      return kIsComplex<T> ? added(c) | first << 2 * c
                           : added(kUplo == Uplo::kLower ? c - 1 : c + 1);
    };
    step<Wide<T>>(crossed, sums, MaskedLanes{rows, added, dotted}, columns);
    run_wide(columns, i, kUplo == Uplo::kLower ? order : crossed, sums);
    if constexpr (kUplo == Uplo::kLower) run_last(columns, i, order, sums);
    add_up(sums);
  }

  // Over whole columns. A rectangle has no ragged ends to look for.
  template <bool kRectangle>
  KERF_INLINE void pass_down(const Banded<const T>& a, Index j) {
    const T* columns[kCount];
    if constexpr (kRectangle) {
      KERF_UNROLL
      for (int c = 0; c < kCount; ++c)
        columns[c] = c == 0 ? a.data + j * a.ld : columns[c - 1] + a.ld;
      shortest_realigned = least_realigned<T>(a.m, a.n);
      pass(columns, {0, a.m});
    } else {
      find_columns(a, j, columns);
      pass<false>(a, j, columns, {0, a.m});
    }
  }

 private:
  static constexpr int kSums = kDots ? kCount * kParts<T> : 1;
  template <class E>
  using Sums = typename E::V[kSums];

  KERF_INLINE static void clear(Sums<Wide<T>>& sums) {
    KERF_UNROLL
    for (auto& sum : sums) sum = typename Wide<T>::V{};
  }

  KERF_INLINE void add_up(Sums<Wide<T>>& sums) {
    if constexpr (kDots) {
      if constexpr (kIsComplex<T>) sign_complex_dots(sums, conjugate_dotted, false);
      const auto all = totals<max(kSums, kPieceLanes<Real<T>>), kParts<T>>(sums, kSums);
      __builtin_memcpy(static_cast<void*>(dots), &all, sizeof dots);
    }
  }

  // Passes the rows that are left, and the sums, on to the next width.
  template <class E>
  KERF_INLINE void pass_in_halves(Columns columns, Index i, Index end, Sums<E>& sums,
                                  Sums<Single<T>>& totals) const {
    if constexpr (E::kSize > kPieceLanes<T>) {
      using Next = Elements<T, E::kSize / 2>;
      Sums<Next> halves;
      KERF_UNROLL
      for (int s = 0; s < kSums; ++s) halves[s] = low_half(sums[s]) + high_half(sums[s]);
      if (i + Next::kSize <= end) {
        step<Next>(i, halves, AllLanes(), columns);
        i += Next::kSize;
      }
      pass_in_halves<Next>(columns, i, end, halves, totals);
    } else {
      KERF_UNROLL
      for (int s = 0; s < kSums; ++s) totals[s] = fold_to_element<T>(sums[s], kAdd);
      if constexpr (E::kSize > 1) run<Single<T>>(columns, i, end, totals);
    }
  }

  // The rows of a band's columns that not all of them have.
  KERF_INLINE void ragged_ends(const Banded<const T>& a, Index j, Columns columns, Range limits,
                               Range shared) {
    KERF_UNROLL
    for (int c = 0; c < kCount; ++c) {
      const T* column = columns[c];
      const Range stored = a.rows_of(j + c);
      const Index end = min(stored.end, limits.end);
      const T factor = factors[c];
      T dot = dots[c];
      const auto take = [&](Index i, Index stop) __attribute__((always_inline)) {
        for (; i < stop; ++i) {
          if constexpr (kDots)
            dot = plus_product(dot, conjugate(column[i], conjugate_dotted), x[i]);
          if constexpr (kAdds)
            y[i] = plus_product(y[i], conjugate(column[i], conjugate_added), factor);
        }
      };
      take(max(stored.begin, limits.begin), min(end, shared.begin));
      take(shared.end, end);
      dots[c] = dot;
    }
  }

  template <class E>
  KERF_INLINE void run(Columns columns, Index& i, Index end, Sums<E>& sums) const {
    for (; i + E::kSize <= end; i += E::kSize) step<E>(i, sums, AllLanes(), columns);
  }

  KERF_INLINE void run_wide(Columns columns, Index& i, Index end, Sums<Wide<T>>& sums) const {
    if constexpr (kRealigns && kCount * kParts<T> >= 4 && kCount > 2) {
      if (end - i >= shortest_realigned && is_unaligned(columns[0] + i, columns[1] + i)) {
        AlignedReader<T> readers[kCount];
        KERF_UNROLL
        for (int c = 0; c < kCount; ++c) readers[c].start_at(columns[c] + i);
        for (const Index first = i; i + 2 * kLanes<T> <= end; i += kLanes<T>)
          step_with<Wide<T>>(
              i, sums, AllLanes(), [&](int c) __attribute__((always_inline)) {
                return readers[c].take(i - first);
              });
      }
    }
    run<Wide<T>>(columns, i, end, sums);
  }

  // Fewer rows than a vector.
  KERF_INLINE void run_last(Columns columns, Index i, Index end, Sums<Wide<T>>& sums) const {
    if (i >= end) return;
    const unsigned rows = first_lanes<T>(end - i);
    const auto all = [rows](int) { return rows; };
    step<Wide<T>>(i, sums, MaskedLanes{rows, all, all}, columns);
  }

  template <class E, class Lanes>
  KERF_INLINE void step(Index i, Sums<E>& sums, Lanes lanes, Columns columns) const {
    step_with<E>(
        i, sums, lanes, [&](int c) __attribute__((always_inline)) {
          return lanes.template get<E>(columns[c] + i, c);
        });
  }

  template <class E, class Lanes, class Get>
  KERF_INLINE void step_with(Index i, Sums<E>& sums, Lanes lanes, Get get) const {
    using V = typename E::V;
    using R = Real<T>;
    // Two chains for y: the real and imaginary parts of the factors, or else every other column.
    constexpr int kChains = kIsComplex<T> || kCount > 4 ? 2 : 1;
    constexpr bool kMasked = !std::is_same_v<Lanes, AllLanes>;
    V added[2] = {-V{}, -V{}}, along{};
    if constexpr (kDots) along = lanes.template get<E>(x + i);
    KERF_UNROLL
    for (int c = 0; c < kCount; ++c) {
      V v = get(c);
      if constexpr (kIsComplex<T> || (kAdds && kDots)) v = in_register(v);
      KERF_UNROLL
      for (int part = 0; part < kParts<T>; ++part) {
        const int term = c * kParts<T> + part;
        if constexpr (kAdds) {
          const V factor = broadcast<V>(part == 0 ? real(factors[c]) : imaginary(factors[c]));
          V& chain = added[term % kChains];
          chain = term < kChains && !kMasked ? v * factor : lanes.add(v, factor, chain, c);
        }
        if constexpr (kDots && kIsComplex<T>) {
          sums[term] = lanes.dot(v, part == 0 ? along : swap_parts(along), sums[term], c);
        } else if constexpr (kDots) {
          sums[term] = lanes.dot(v, along, sums[term], c);
        }
      }
    }
    if constexpr (kAdds && kIsComplex<T>) {
      const R sign = conjugate_added ? -1 : 1;
      const V sum = multiply_add(added[0], alternate<V>(R(1), sign), lanes.template get<E>(y + i));
      lanes.template put<E>(y + i,
                            multiply_add(swap_parts(added[1]), alternate<V>(-sign, R(1)), sum));
    } else if constexpr (kAdds) {
      lanes.template put<E>(
          y + i, lanes.template get<E>(y + i) + (kChains == 2 ? added[0] + added[1] : added[0]));
    }
  }
};

}  // namespace kerf::KERF_SET
