// LU with partial pivoting of a panel, in place. Columns are eliminated in groups, and each group
// then updates the columns to its right in one sweep.
#pragma once

#include "kernel/generic/panel/sweep.h"
#include "kernel/generic/vector/extremes.h"

namespace kerf::KERF_SET {

template <class T>
KERF_INLINE Real<T> largest_magnitude(const T* column, Range rows) {
  Real<T> largest[1];
  sweep<T>(
      rows, largest,
      KERF_STEP(Index i, auto& known) {
        known[0] = kLarger(magnitudes<T>(E::get(column + i)), known[0]);
      },
      kLarger);
  return largest[0];
}

// Makes multipliers of column j, and eliminates it from the kRest columns after it. Returns the
// largest magnitude that this leaves in the first of those, which is the next pivot's.
template <class T, int kRest>
KERF_INLINE Real<T> eliminate(T* column, Index ld, Index j, Index m) {
  const T pivot = column[j];
  T inverse = 1, row[kRest + 1];
  if (has_safe_inverse(pivot)) [[likely]] {
    inverse = inverse_of(pivot);
  } else if (pivot != T(0)) {
    for (Index i = j + 1; i < m; ++i) column[i] = column[i] / pivot;
  }
  KERF_UNROLL
  for (int c = 1; c <= kRest; ++c) row[c] = column[c * ld + j];
  Real<T> largest[1];
  sweep<T>(
      {j + 1, m}, largest,
      KERF_STEP(Index i, [[maybe_unused]] auto& known) {
        const Multiplicand<T, typename E::V> multipliers(times(inverse, E::get(column + i)));
        typename E::V rest[kRest + 1];
        KERF_UNROLL
        for (int c = 1; c <= kRest; ++c)
          rest[c] = multipliers.taken_from(E::get(column + c * ld + i), row[c]);
        rest[0] = multipliers.v;
        if constexpr (kRest > 0) known[0] = kLarger(magnitudes<T>(rest[1]), known[0]);
        KERF_UNROLL
        for (int c = 0; c <= kRest; ++c) E::put(column + c * ld + i, rest[c]);
      },
      kLarger);
  return largest[0];
}

// U12 = inverse(L11) * A12, and A22 -= L21 * U12, for the group of columns from j.
template <class T>
[[gnu::noinline]] void update_right_of_group(T* a, Index ld, Index m, Index n, Index j) {
  constexpr int kDepth = kTerms<T>;
  const T* l = a + j * ld;
  for_each_group<kSweptColumns, 1>(
      {j + kDepth, n}, KERF_GROUP(Index first) {
        T* right = a + first * ld;
        T u[kCount][kDepth];
        KERF_UNROLL
        for (int c = 0; c < kCount; ++c) {
          KERF_UNROLL
          for (int r = 0; r < kDepth; ++r) {
            u[c][r] = right[c * ld + j + r];
            KERF_UNROLL
            for (int s = 0; s < r; ++s)
              u[c][r] = minus_product(u[c][r], l[s * ld + j + r], u[c][s]);
          }
        }
        KERF_UNROLL
        for (int c = 0; c < kCount; ++c) {
          KERF_UNROLL
          for (int r = 1; r < kDepth; ++r) right[c * ld + j + r] = u[c][r];
        }
        subtract_product({j + kDepth, m}, l, ld, u, right, ld);
      });
}

template <class T>
Index lu_panel(T* a, Index ld, Index m, Index n, Index* pivots) {
  Index first_zero = 0;
  for (Index first = 0; first < n; first += kTerms<T>) {
    const Index end = min(first + kTerms<T>, n);
    Real<T> largest = largest_magnitude(a + first * ld, {first, m});
    for (Index j = first; j < end; ++j) {
      T* column = a + j * ld;
      // As in iamax, a NaN is chosen only if it comes first.
      const Index pivot =
          magnitude(column[j]) < largest
              ? j + max(0, first_with_key<Extreme::kLargest>(m - j, column + j, largest))
              : j;
      pivots[j] = pivot;
      if (pivot != j) {
        // Rightwards first, since the next step waits for those.
        for (Index c = j; c < n; ++c) exchange(a[c * ld + j], a[c * ld + pivot]);
        for (Index c = 0; c < j; ++c) exchange(a[c * ld + j], a[c * ld + pivot]);
      }
      if (first_zero == 0 && column[j] == T(0)) first_zero = j + 1;
      const Index rest = end - 1 - j;
      largest = rest == 0 || kTerms<T> == 1   ? eliminate<T, 0>(column, ld, j, m)
                : rest == 1 || kTerms<T> == 2 ? eliminate<T, 1>(column, ld, j, m)
                : rest == 2                   ? eliminate<T, 2>(column, ld, j, m)
                                              : eliminate<T, 3>(column, ld, j, m);
    }
    if (end < n) update_right_of_group(a, ld, m, n, first);
  }
  return first_zero;
}

}  // namespace kerf::KERF_SET
