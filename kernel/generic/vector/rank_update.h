// Updates of rank 1 and 2. An element gets the same operations whichever loop reaches it.
#pragma once

#include "kernel/generic/vector/column_group.h"
#include "kernel/generic/vector/level1.h"

namespace kerf::KERF_SET {

constexpr int kUpdatedTogether = 4;

// Real columns from j on, if the diagonal crosses them all and none is to be skipped. A triangle's
// columns differ in length, so starting one costs as much as many of its vectors.
template <class T, int kTerms>
KERF_INLINE bool update_group(const Banded<T>& a, const RankOne<T> (&terms)[kTerms], Index j) {
  constexpr int kCount = kUpdatedTogether;
  const Range first = a.rows_of(j), last = a.rows_of(j + kCount - 1);
  const bool lower = last.begin == first.begin + kCount - 1 && last.end == first.end;
  if (!lower && (last.end != first.end + kCount - 1 || last.begin != first.begin)) return false;
  T factors[kCount][kTerms], *columns[kCount];
  KERF_UNROLL
  for (int c = 0; c < kCount; ++c) {
    if (terms[0].y[j + c] == 0) return false;
    KERF_UNROLL
    for (int t = 0; t < kTerms; ++t) factors[c][t] = terms[t].alpha * terms[t].y[j + c];
  }
  find_columns(a, j, columns);
  const auto update = KERF_STEP(Index i, int from, int to) {
    typename E::V x[kTerms], sums[kCount];
    KERF_UNROLL
    for (int t = 0; t < kTerms; ++t) x[t] = E::get(terms[t].x + i);
    KERF_UNROLL
    for (int c = from; c < to; ++c) {
      sums[c] = E::get(columns[c] + i);
      KERF_UNROLL
      for (int t = 0; t < kTerms; ++t) sums[c] = times_plus(factors[c][t], x[t], sums[c]);
    }
    KERF_UNROLL
    for (int c = from; c < to; ++c) E::put(columns[c] + i, sums[c]);
  };
  KERF_UNROLL
  for (int r = 0; r < kCount; ++r) {
    if (lower) update(Single<T>(), first.begin + r, 0, r + 1);
    if (!lower) update(Single<T>(), first.end - 1 + r, r, kCount);
  }
  Index i = last.begin + lower;
  const Index end = first.end - !lower;
  for (; i + kLanes<T> <= end; i += kLanes<T>) update(Wide<T>(), i, 0, kCount);
  if constexpr (kLanes<T> >= 8)
    if (i + 4 <= end) {
      update(Elements<T, 4>(), i, 0, kCount);
      i += 4;
    }
  for (; i < end; ++i) update(Single<T>(), i, 0, kCount);
  return true;
}

template <class T, int kTerms, bool kRectangle>
void ger_columns(const Banded<T>& matrix, const RankOne<T>* given) {
  // Local copies stay in registers: the compiler knows that no store to the matrix changes them.
  const Banded<T> a{matrix.data,  matrix.m,    matrix.n, matrix.ld, kRectangle ? 0 : matrix.growth,
                    matrix.below, matrix.above};
  RankOne<T> terms[kTerms];
  for (int t = 0; t < kTerms; ++t)
    terms[t] = {
        given[t].alpha, given[t].x, {given[t].y.data, given[t].y.stride}, given[t].conjugate_y};
  const Range columns = a.columns_with_rows();
  for (Index j = columns.begin; j < columns.end; ++j) {
    if constexpr (!kRectangle && !kIsComplex<T> && !kIsCompact)
      while (j + kUpdatedTogether <= columns.end && update_group(a, terms, j))
        j += kUpdatedTogether;
    if (j == columns.end) break;
    const Range rows = kRectangle ? Range{0, a.m} : a.rows_of(j);
    T factors[kTerms];
    bool all_zero = true;
    KERF_UNROLL
    for (int t = 0; t < kTerms; ++t) {
      all_zero = all_zero && terms[t].y[j] == T(0);
      factors[t] = scaled(terms[t].alpha, conjugate(terms[t].y[j], terms[t].conjugate_y));
    }
    if (all_zero && given->skips_zeros) continue;
    T* column = a.column(j) + rows.begin;
    const auto updated = KERF_STEP(Index i) {
      auto sum = E::get(column + i);
      KERF_UNROLL
      for (int t = 0; t < kTerms; ++t)
        sum = times_plus(factors[t], E::get(terms[t].x + rows.begin + i), sum);
      return sum;
    };
    const Index last = rows.size() - kLanes<T>;
    if (kRealigns && last >= 4 * kLanes<T>) {
      // The first and last vectors overlap the aligned ones between them.
      const auto head = updated(Wide<T>(), 0), tail = updated(Wide<T>(), last);
      Index i = elements_before_alignment(column + 1) + 1;
      for (; i + kLanes<T> < last; i += 2 * kLanes<T>) {
        const auto one = updated(Wide<T>(), i), two = updated(Wide<T>(), i + kLanes<T>);
        Wide<T>::put(column + i, one);
        Wide<T>::put(column + i + kLanes<T>, two);
      }
      if (i < last) Wide<T>::put(column + i, updated(Wide<T>(), i));
      Wide<T>::put(column, head);
      Wide<T>::put(column + last, tail);
      continue;
    }
    if (last < 0 || last >= 15 * kLanes<T>) {
      for_each_element(
          rows.size(), column, KERF_STEP(Index i) { E::put(column + i, updated(E(), i)); });
      continue;
    }
    // In a short column, ever narrower steps would take most of the time. Instead the last vector
    // overlaps the one before it.
    const auto tail = updated(Wide<T>(), last);
    for (Index i = 0; i < last; i += kLanes<T>) Wide<T>::put(column + i, updated(Wide<T>(), i));
    Wide<T>::put(column + last, tail);
  }
}

template <class T>
void ger(const Banded<T>& a, const RankOne<T>* terms, int count) {
  if (count == 2) return ger_columns<T, 2, false>(a, terms);
  (a.is_rectangle() ? ger_columns<T, 1, true> : ger_columns<T, 1, false>)(a, terms);
}

}  // namespace kerf::KERF_SET
