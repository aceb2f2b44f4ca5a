// transpose(A) * B, where the rows of both are points. Each lane sums its own points.
#pragma once

#include "kernel/generic/gemm/dot.h"
#include "kernel/generic/simd/points.h"
#include "kernel/point_kernels.h"

namespace kerf::KERF_SET {

// For kM coordinates of A and kN of B. The totals are dense by columns. A complex element has the two
// sums of dot.h.
template <class T, int kM, int kN, bool kInColumns>
void sum_in_registers(const PointPair<T>& p, T* totals) {
  using V = typename Wide<T>::V;
  constexpr int kSums = kM * kN * kParts<T>;
  // Each sum waits for its last multiply-add, so a few have several chains, unless parting takes as long.
  constexpr int kChains = (kInColumns ? 2 : 1) * (kSums <= 2 ? 2 : 1);
  V sums[kChains][kSums];
  KERF_UNROLL
  for (int s = 0; s < kChains * kSums; ++s) sums[s / kSums][s % kSums] = V{};
  View<const T> a{p.a.data, kInColumns ? 1 : p.a.row_stride, p.a.column_stride},
      b{p.b.data, kN == 1 ? 1 : p.b.row_stride, p.b.column_stride};
  const auto advance = [&](Index points) __attribute__((always_inline)) {
    a.data += points * a.row_stride;
    b.data += points * b.row_stride;
    keep_in_one_register(a.data);
    keep_in_one_register(b.data);
  };
  // Adds the last `fresh` points of a vector.
  const auto add = [&](V(&chain)[kSums], Index first, Index fresh) __attribute__((always_inline)) {
    V x[kM], y[kN];
    get_points(a.from(first, 0), x);
    get_points(b.from(first, 0), y);
    if (fresh < kLanes<T>) [[unlikely]] {
      KERF_UNROLL
      for (V& v : x) v = keep_last(v, fresh * kParts<T>);
      KERF_UNROLL
      for (V& v : y) v = keep_last(v, fresh * kParts<T>);
    }
    KERF_UNROLL
    for (int s = 0; s < kSums; ++s) {
      const int i = s / kParts<T> % kM, j = s / kParts<T> / kM;
      chain[s] = multiply_add(x[i], s % kParts<T> == 0 ? y[j] : swap_parts(y[j]), chain[s]);
    }
  };
  Index left = p.points;
  if constexpr (kChains > 1) {
    for (; left >= kChains * kLanes<T>; left -= kChains * kLanes<T>) {
      KERF_UNROLL
      for (int chain = 0; chain < kChains; ++chain) add(sums[chain], chain * kLanes<T>, kLanes<T>);
      advance(kChains * kLanes<T>);
    }
  }
  for (; left > 0; left -= kLanes<T>) {
    if (left < kLanes<T>) [[unlikely]]
      advance(left - kLanes<T>);
    add(sums[0], 0, left);
    advance(kLanes<T>);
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
KERF_INLINE auto kernel_for_sums(Index m, Index n, bool in_columns) {
  static constexpr auto kOfColumns = table_by_size<kMostSummedRows<T>>([]<int kM>() {
    // A single column is level 1's work.
    constexpr bool kHasOwn = kM != 1 && !kIsCompact;
    return &sum_in_registers<T, kM, 1, kHasOwn>;
  });
  static constexpr auto kOfAny = table_by_size<kMostSummedRows<T>>(
      []<int kM>() { return &sum_in_registers<T, kM, 1, false>; });
  if constexpr (!kIsComplex<T>) {
    if (n == 3) return m == 3 ? sum_in_registers<T, 3, 3, false> : sum_in_registers<T, 4, 3, false>;
    if (n == 2 && m == 2) return sum_in_registers<T, 2, 2, false>;
    if (n == 2) return m == 3 ? sum_in_registers<T, 3, 2, false> : sum_in_registers<T, 4, 2, false>;
  }
  return (in_columns ? kOfColumns : kOfAny).entries[m - 1];
}

template <class T>
PointSums<T> sum_over_points(const PointPair<T>& p) {
  // All tiles are of one size, so that equal rows get equal sums. A second may overlap the first.
  const Index width = p.n == 4 ? 2 : p.n,
              height = p.m <= kMostSummedRows<T> ? p.m : ceil_div(p.m, 2);
  const auto kernel = kernel_for_sums<T>(height, width, p.in_columns);
  PointSums<T> sums{};
  for (Index j = 0; j < p.n; j += width) {
    for (Index next = 0; next < p.m; next += height) {
      const Index i = min(next, p.m - height);
      kernel({p.points, height, width, p.a.from(0, i), p.b.from(0, j), p.conjugate_a},
             sums.elements + j * p.m + i);
    }
  }
  return sums;
}

}  // namespace kerf::KERF_SET
