// Cholesky's factorization of a small matrix, in a buffer of whole vectors. It looks left: each
// group of columns first takes off what all the columns before it contribute, in register tiles.
#pragma once

#include "kernel/generic/panel/sweep.h"

namespace kerf::KERF_SET {

constexpr int kCholeskyColumns = at_once(4);

// The top of the vector that holds row j. Vectors are counted from the bottom, so it may be
// negative.
template <class T>
KERF_INLINE Index top_of_vector(Index order, Index j) {
  return order - ((order - j + kLanes<T> - 1) & -kLanes<T>);
}

// The lanes above the diagonal are idle. They get a quiet NaN, on which arithmetic raises no flag.
template <class T>
KERF_INLINE void silence_idle_lanes(T* l, Index ld, Index order) {
  using V = typename Wide<T>::V;
  const V nan = broadcast<V>(std::numeric_limits<Real<T>>::quiet_NaN());
  const Mask<V> all = ~Mask<V>{};
  for (Index j = 0; j < order; ++j) {
    for (Index i = top_of_vector<T>(order, max(0, j - kCholeskyColumns + 1)); i < j; i += kLanes<T>)
      Wide<T>::put(l + j * ld + i, keep_last(all, max(0, i + kLanes<T> - j) * kParts<T>)
                                       ? Wide<T>::get(l + j * ld + i)
                                       : nan);
  }
}

// A(i.., j..) -= L(i.., 0..j) * adjoint(L(j.., 0..j)), for a tile of kVectors by kColumns.
template <class T, int kVectors, int kColumns>
KERF_INLINE void cholesky_tile(T* l, Index ld, Index i, Index j) {
  using E = Wide<T>;
  using V = typename E::V;
  V sums[kColumns][kVectors];
  KERF_UNROLL
  for (int c = 0; c < kColumns; ++c) {
    KERF_UNROLL
    for (int r = 0; r < kVectors; ++r) sums[c][r] = E::get(l + (j + c) * ld + i + r * kLanes<T>);
  }
  for (const T *column = l, *end = l + j * ld; column != end; column += ld) {
    Multiplicand<T, V> x[kVectors];
    KERF_UNROLL
    for (int r = 0; r < kVectors; ++r)
      x[r] = Multiplicand<T, V>(E::get(column + i + r * kLanes<T>));
    KERF_UNROLL
    for (int c = 0; c < kColumns; ++c) {
      KERF_UNROLL
      for (int r = 0; r < kVectors; ++r)
        sums[c][r] = x[r].taken_from(sums[c][r], conjugate(column[j + c]));
    }
  }
  KERF_UNROLL
  for (int c = 0; c < kColumns; ++c) {
    KERF_UNROLL
    for (int r = 0; r < kVectors; ++r) E::put(l + (j + c) * ld + i + r * kLanes<T>, sums[c][r]);
  }
}

// Finishes the columns from j. Returns the order of a minor that is not positive, or 0.
template <class T, int kColumns>
KERF_INLINE Index cholesky_columns(T* l, Index ld, Index order, Index j) {
  using E = Wide<T>;
  const Index top = top_of_vector<T>(order, j);
  for_each_group<kRegisters >= 32 ? 3 : 2, 2, 1>(
      {0, j == 0 ? 0 : (order - top) / kLanes<T>}, KERF_GROUP(Index vector) {
        cholesky_tile<T, kCount, kColumns>(l, ld, top + vector * kLanes<T>, j);
      });
  T* const own = l + j * ld;
  T square[kColumns][kColumns];
  Real<T> inverses[kColumns];
  const auto put_square = [&](int columns) __attribute__((always_inline)) {
    KERF_UNROLL
    for (int c = 0; c < columns; ++c) {
      KERF_UNROLL
      for (int r = c; r < columns; ++r) own[c * ld + j + r] = square[c][r];
    }
  };
  KERF_UNROLL
  for (int c = 0; c < kColumns; ++c) {
    KERF_UNROLL
    for (int r = c; r < kColumns; ++r) {
      square[c][r] = own[c * ld + j + r];
      KERF_UNROLL
      for (int s = 0; s < c; ++s)
        square[c][r] = minus_product(square[c][r], square[s][r], conjugate(square[s][c]));
    }
    const Real<T> pivot = real(square[c][c]);
    if (!__builtin_isgreater(pivot, 0)) [[unlikely]] {
      square[c][c] = pivot;
      put_square(c + 1);
      return j + c + 1;
    }
    square[c][c] = square_root(pivot);
    inverses[c] = 1 / real(square[c][c]);
    KERF_UNROLL
    for (int r = c + 1; r < kColumns; ++r) square[c][r] = inverses[c] * square[c][r];
  }
  for (Index i = top_of_vector<T>(order, j + kColumns); i < order; i += kLanes<T>) {
    Multiplicand<T, typename E::V> solved[kColumns];
    KERF_UNROLL
    for (int c = 0; c < kColumns; ++c) {
      auto v = E::get(own + c * ld + i);
      KERF_UNROLL
      for (int s = 0; s < c; ++s) v = solved[s].taken_from(v, conjugate(square[s][c]));
      solved[c] = Multiplicand<T, typename E::V>(v * inverses[c]);
      E::put(own + c * ld + i, solved[c].v);
    }
  }
  put_square(kColumns);
  return 0;
}

// The columns that fill no group come first, where they depend on the fewest others.
template <class T>
Index cholesky_panel(T* l, Index ld, Index order) {
  silence_idle_lanes(l, ld, order);
  Index j = 0, bad = 0;
  for (; j < order % kCholeskyColumns && bad == 0; ++j)
    bad = cholesky_columns<T, 1>(l, ld, order, j);
  for (; j < order && bad == 0; j += kCholeskyColumns)
    bad = cholesky_columns<T, kCholeskyColumns>(l, ld, order, j);
  return bad;
}

}  // namespace kerf::KERF_SET
