// Householder reflectors applied from the left, with no workspace. One sweep takes
// their dot products with some columns, and a second subtracts their multiples.
#pragma once

#include "kernel/generic/panel/sweep.h"
#include "kernel/panel_kernels.h"

namespace kerf::KERF_SET {

// dots[c][r] += adjoint(column r of V) * (column c of C), in these rows.
template <class T, int kCount, int kDepth>
KERF_INLINE void add_dots(Range rows, const T* v, Index ldv, const T* c, Index ldc,
                          T (&dots)[kCount][kDepth]) {
  Real<T> totals[kCount * kDepth * kParts<T>];
  sweep<T>(
      rows, totals, KERF_STEP(Index i, auto& sums) {
        typename E::V columns[kCount];
        KERF_UNROLL
        for (int j = 0; j < kCount; ++j) columns[j] = in_register(E::get(c + j * ldc + i));
        KERF_UNROLL
        for (int r = 0; r < kDepth; ++r) {
          const Multiplicand<T, typename E::V> x(E::get(v + r * ldv + i));
          KERF_UNROLL
          for (int j = 0; j < kCount; ++j)
            x.add_dot(columns[j], sums + (j * kDepth + r) * kParts<T>);
        }
      });
  KERF_UNROLL
  for (int j = 0; j < kCount; ++j) {
    KERF_UNROLL
    for (int r = 0; r < kDepth; ++r)
      dots[j][r] = dots[j][r] + from_parts<T>(totals, j * kDepth + r);
  }
}

// The same of V with itself, for each column s and every r after it.
template <class T, int kDepth>
KERF_INLINE void add_overlaps(Range rows, const T* v, Index ldv, T (&overlaps)[kDepth][kDepth]) {
  constexpr auto kPair = [](int s, int r) { return r * (r - 1) / 2 + s; };
  Real<T> totals[kPair(0, kDepth) * kParts<T>];
  sweep<T>(
      rows, totals, KERF_STEP(Index i, auto& sums) {
        Multiplicand<T, typename E::V> x[kDepth];
        KERF_UNROLL
        for (int r = 0; r < kDepth; ++r) {
          x[r] = Multiplicand<T, typename E::V>(E::get(v + r * ldv + i));
          KERF_UNROLL
          for (int s = 0; s < r; ++s) x[r].add_dot(x[s].v, sums + kPair(s, r) * kParts<T>);
        }
      });
  KERF_UNROLL
  for (int r = 0; r < kDepth; ++r) {
    KERF_UNROLL
    for (int s = 0; s < r; ++s)
      overlaps[s][r] = overlaps[s][r] + from_parts<T>(totals, kPair(s, r));
  }
}

// Reflector r takes y(r) * v(r) off a column c, where y(r) is tau(r) * adjoint(v(r)) * c, less what
// the reflectors before it have already taken off that dot product.
template <class T, int kDepth>
[[gnu::noinline]] void reflect_by_group(const PanelReflectors<T>& h, Index first, T* c, Index ldc,
                                        Index columns) {
  const Index ldv = h.ld;
  const T* const v = h.v + first * (ldv + 1);
  const Range below{kDepth, h.rows - first};
  const bool forwards = h.adjoint;
  T tau[kDepth], overlaps[kDepth][kDepth];  // overlaps[s][r] is adjoint(v(r)) * v(s), for r > s.
  KERF_UNROLL
  for (int s = 0; s < kDepth; ++s) {
    tau[s] = conjugate(h.tau[first + s], h.adjoint != h.tau_conjugated);
    KERF_UNROLL
    for (int r = 0; r < kDepth; ++r) {
      overlaps[s][r] = r > s ? v[s * ldv + r] : T(0);
      KERF_UNROLL
      for (int i = r + 1; r > s && i < kDepth; ++i)
        overlaps[s][r] = minus_product(overlaps[s][r], -conjugate(v[r * ldv + i]), v[s * ldv + i]);
    }
  }
  if constexpr (kDepth > 1) add_overlaps(below, v, ldv, overlaps);
  if (kDepth == 1 && tau[0] == T(0)) return;
  for_each_group<kSweptColumns, 2, 1>(
      {0, columns}, KERF_GROUP(Index j) {
        T* const own = c + j * ldc + first;
        T y[kCount][kDepth];
        KERF_UNROLL
        for (int column = 0; column < kCount; ++column) {
          KERF_UNROLL
          for (int r = 0; r < kDepth; ++r) {
            y[column][r] = own[column * ldc + r];
            KERF_UNROLL
            for (int i = r + 1; i < kDepth; ++i)
              y[column][r] =
                  minus_product(y[column][r], -conjugate(v[r * ldv + i]), own[column * ldc + i]);
          }
        }
        add_dots(below, v, ldv, own, ldc, y);
        const auto solve = [&]<bool kForwards>() __attribute__((always_inline)) {
          KERF_UNROLL
          for (auto& own_y : y) {
            KERF_UNROLL
            for (int turn = 0; turn < kDepth; ++turn) {
              const int r = kForwards ? turn : kDepth - 1 - turn;
              KERF_UNROLL
              for (int before = 0; before < turn; ++before) {
                const int s = kForwards ? before : kDepth - 1 - before;
                own_y[r] = minus_product(
                    own_y[r], kForwards ? overlaps[s][r] : conjugate(overlaps[r][s]), own_y[s]);
              }
              own_y[r] = tau[r] * own_y[r];
            }
          }
        };
        forwards ? solve.template operator()<true>() : solve.template operator()<false>();
        subtract_product(below, v, ldv, y, own, ldc);
        KERF_UNROLL
        for (int column = 0; column < kCount; ++column) {
          KERF_UNROLL
          for (int i = 0; i < kDepth; ++i) {
            T element = own[column * ldc + i] - y[column][i];
            KERF_UNROLL
            for (int r = 0; r < i; ++r)
              element = minus_product(element, v[r * ldv + i], y[column][r]);
            own[column * ldc + i] = element;
          }
        }
      });
}

template <class T>
void reflect_panel(const PanelReflectors<T>& h, T* c, Index ldc, Index columns) {
  const Index grouped = h.count & -kTerms<T>;
  if (h.adjoint) {
    for (Index r = 0; r < grouped; r += kTerms<T>)
      reflect_by_group<T, kTerms<T>>(h, r, c, ldc, columns);
    for (Index r = grouped; r < h.count; ++r) reflect_by_group<T, 1>(h, r, c, ldc, columns);
  } else {
    for (Index r = h.count; r > grouped;) reflect_by_group<T, 1>(h, --r, c, ldc, columns);
    for (Index r = grouped; r > 0;)
      reflect_by_group<T, kTerms<T>>(h, r -= kTerms<T>, c, ldc, columns);
  }
}

// For kCount registers of each row of a row-major C. A lane is a column, so nothing is summed
// across lanes, and a column has the same bits at any width.
template <class T, class E, int kCount>
KERF_INLINE void reflect_lanes(const RowReflector<T>& h, T* c, Index ldc) {
  using V = typename E::V;
  const Strided<const T> v = h.v;
  const Index rows = h.rows;
  const bool conjugated = h.conjugated;
  V w[kCount];
  add_in_runs(
      {1, rows}, kTermsInARun, w, [&](Range run) __attribute__((always_inline)) {
        for (Index i = run.begin; i < run.end; ++i) {
          const T factor = -conjugate(v[i], !conjugated);
          KERF_UNROLL
          for (int j = 0; j < kCount; ++j)
            w[j] = Multiplicand<T, V>(E::get(c + i * ldc + j * E::kSize)).taken_from(w[j], factor);
        }
      });
  Multiplicand<T, V> taken[kCount];
  KERF_UNROLL
  for (int j = 0; j < kCount; ++j) {
    taken[j] = Multiplicand<T, V>(times(h.tau, w[j] + E::get(c + j * E::kSize)));
    E::put(c + j * E::kSize, E::get(c + j * E::kSize) - taken[j].v);
  }
  for (Index i = 1; i < rows; ++i) {
    const T factor = conjugate(v[i], conjugated);
    KERF_UNROLL
    for (int j = 0; j < kCount; ++j) {
      T* const own = c + i * ldc + j * E::kSize;
      E::put(own, taken[j].taken_from(E::get(own), factor));
    }
  }
}

template <class T>
void reflect_rows(const RowReflector<T>& h, T* c, Index ldc, Index columns) {
  const Index whole = columns / kLanes<T>;
  for_each_group<4, 2, 1>(
      {0, whole}, KERF_GROUP(Index vector) {
        reflect_lanes<T, Wide<T>, kCount>(h, c + vector * kLanes<T>, ldc);
      });
  sweep<T>(
      {whole * kLanes<T>, columns}, KERF_STEP(Index j) {
        if constexpr (E::kSize < kLanes<T>) reflect_lanes<T, E, 1>(h, c + j, ldc);
      });
}

}  // namespace kerf::KERF_SET
