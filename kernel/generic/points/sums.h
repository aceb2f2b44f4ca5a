// transpose(A) * B, where the rows of both are points. Each lane sums its own points.
#pragma once

#include "kernel/generic/simd/transposed.h"
#include "kernel/point_kernels.h"

namespace kerf::KERF_SET {

// Each sum waits for its last multiply-add, so a few have several chains of them.
KERF_INLINE constexpr int chains_for(Index sums) { return sums <= 2 ? 4 : sums <= 4 ? 2 : 1; }

// For kM coordinates of A and kN of B. The points give each chain whole vectors. The totals are dense
// by columns. A complex element has the two sums of dot.h.
template <class T, int kM, int kN>
void sum_in_registers(const PointPair<T>& p, T* totals) {
  using V = typename Wide<T>::V;
  constexpr int kSums = kM * kN * kParts<T>, kChains = chains_for(kSums);
  V sums[kChains][kSums];
  KERF_UNROLL
  for (int s = 0; s < kChains * kSums; ++s) sums[s / kSums][s % kSums] = V{};
  View<const T> a = p.a.from(0, 0), b = p.b.from(0, 0);
  const auto step = [&](V(&chain)[kSums]) __attribute__((always_inline)) {
    V x[kM], y[kN];
    get_points(a, x);
    get_points(b, y);
    KERF_UNROLL
    for (int s = 0; s < kSums; ++s) {
      const int i = s / kParts<T> % kM, j = s / kParts<T> / kM;
      chain[s] = multiply_add(x[i], s % kParts<T> == 0 ? y[j] : swap_parts(y[j]), chain[s]);
    }
    a.data += kLanes<T> * a.row_stride;
    b.data += kLanes<T> * b.row_stride;
    keep_in_one_register(a.data);
    keep_in_one_register(b.data);
  };
  for (Index left = p.points; left != 0; left -= kChains * kLanes<T>) {
    step(sums[0]);
    if constexpr (kChains >= 2) step(sums[1]);
    if constexpr (kChains == 4) {
      step(sums[2]);
      step(sums[3]);
    }
  }
  KERF_UNROLL
  for (int s = kSums; s < kChains * kSums; ++s) sums[0][s % kSums] += sums[s / kSums][s % kSums];
  KERF_UNROLL
  for (int at = 0; at < kM * kN; ++at) {
    const auto total = [&](int s) { return fold_to_element<T>(sums[0][s], kAdd); };
    if constexpr (kIsComplex<T>) {
      totals[at] = finish_dot<T>(total(2 * at), total(2 * at + 1), p.conjugate_a);
    } else {
      totals[at] = total(at);
    }
  }
}

// A tile has as many rows and columns as the registers hold.
template <class T>
constexpr int kMostSummedRows = kIsComplex<T> ? 4 : kMostCoordinates;

template <class T>
KERF_INLINE auto kernel_for_sums(Index m, Index n) {
  static constexpr auto kColumns =
      table_by_size<kMostSummedRows<T>>([]<int kM>() { return &sum_in_registers<T, kM, 1>; });
  if constexpr (!kIsComplex<T>) {
    if (n == 3) return m == 3 ? sum_in_registers<T, 3, 3> : sum_in_registers<T, 4, 3>;
    if (n == 2 && m == 2) return sum_in_registers<T, 2, 2>;
    if (n == 2) return m == 3 ? sum_in_registers<T, 3, 2> : sum_in_registers<T, 4, 2>;
  }
  return kColumns.entries[m - 1];
}

template <class T>
PointSums<T> sum_over_points(const PointPair<T>& p) {
  // All tiles are of one size, so that equal rows get equal sums. A second may overlap the first.
  const Index width = p.n == 4 ? 2 : p.n,
              height = p.m <= kMostSummedRows<T> ? p.m : ceil_div(p.m, 2);
  const Index whole = p.points & -(chains_for(height * width * kParts<T>) * kLanes<T>);
  PointSums<T> sums{};
  for (Index j = 0; j < p.n; j += width) {
    for (Index next = 0; next < p.m; next += height) {
      const Index i = min(next, p.m - height);
      kernel_for_sums<T>(height, width)(
          {whole, height, width, p.a.from(0, i), p.b.from(0, j), p.conjugate_a},
          sums.elements + j * p.m + i);
    }
  }
  T* sum = sums.elements;
  for (Index j = 0; j < p.n && whole < p.points; ++j) {
    for (Index i = 0; i < p.m; ++i, ++sum) {
      T rest = 0;
      for (Index at = whole; at < p.points; ++at)
        rest = plus_product(rest, conjugate(p.a(at, i), p.conjugate_a), p.b(at, j));
      *sum = *sum + rest;
    }
  }
  return sums;
}

}  // namespace kerf::KERF_SET
