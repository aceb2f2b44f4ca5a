// From sums of integers to C, with scalars and offsets.
#pragma once

#include "kernel/generic/narrow/formats.h"

namespace kerf::KERF_SET {

template <int kCount>
KERF_INLINE Simd<std::uint32_t, kCount> integers_at(View<const std::int32_t> x, Index i, Index j) {
  using V = Simd<std::uint32_t, kCount>;
  const auto* first = reinterpret_cast<const std::uint32_t*>(x.at(i, j));
  if (x.row_stride == 1) return load<V>(first);
  if (x.row_stride == 0) return broadcast<V>(*first);
  return gather(first, x.row_stride, std::make_integer_sequence<int, kCount>());
}

template <class To, int kCount, class V>
KERF_INLINE Simd<To, kCount> converted(V v) {
  if constexpr (kCount == 1) {
    return static_cast<To>(v);
  } else {
    return __builtin_convertvector(v, Simd<To, kCount>);
  }
}

// So many rows from row i of column j.
template <int kCount>
KERF_INLINE void merge_integer_rows(const IntegerMerge& p, Index i, Index j) {
  using Doubles = Simd<double, kCount>;
  const auto widened = [](auto bits) __attribute__((always_inline)) {
    return converted<double, kCount>(as_lanes<std::int32_t>(bits));
  };
  auto x = integers_at<kCount>(p.sums, i, j) + integers_at<kCount>(p.row_terms, i, j) +
           integers_at<kCount>(p.column_terms, i, j);
  const auto offset = integers_at<kCount>(p.offsets, i, j);
  std::int32_t* c = p.c.at(0, j) + i;
  if (p.alpha != 1 || (p.beta != 0 && p.beta != 1)) {
    const auto least = broadcast<Doubles>(double{INT32_MIN}),
               most = broadcast<Doubles>(double{INT32_MAX});
    Doubles real = double{p.alpha} * widened(x);
    if (p.beta != 0) real += double{p.beta} * widened(load<decltype(x)>(c));
    real += widened(offset);
    // Ties go away from zero, as in MKL.
    real = real < 0 ? real - 0.5 : real + 0.5;
    real = real > least ? real : least;
    real = real < most ? real : most;
    x = as_lanes<std::uint32_t>(converted<std::int32_t, kCount>(real));
  } else {
    x += p.beta == 1 ? offset + load<decltype(x)>(c) : offset;
  }
  store(c, x);
}

// Without scalars, column j is only a sum of terms, each contiguous or constant. This takes it in whole
// vectors and with no branch, and returns how many rows it did.
KERF_INLINE Index add_integer_terms(const IntegerMerge& p, Index j) {
  using V = Simd<std::uint32_t>;
  static constexpr std::int32_t kNothing[kLanesOf<V>] = {};
  const View<const std::int32_t> old{p.beta == 0 ? kNothing : p.c.data, p.beta == 0 ? 0 : 1,
                                     p.beta == 0 ? 0 : p.c.column_stride};
  V constant = broadcast<V>(static_cast<std::uint32_t>(p.column_terms(0, j)));
  const auto column = [&](View<const std::int32_t> x) -> Strided<const std::int32_t> {
    if (x.row_stride != 0) return {x.at(0, j), 1};
    constant += static_cast<std::uint32_t>(x(0, j));
    return {kNothing, 0};
  };
  const Strided<const std::int32_t> terms[] = {column(p.sums), column(p.row_terms),
                                               column(p.offsets), column(old)};
  Index i = 0;
  for (; i + kLanesOf<V> <= p.m; i += kLanesOf<V>) {
    V sum = constant;
    KERF_UNROLL
    for (const auto& term : terms) sum += load<V>(&term[i]);
    store(p.c.at(0, j) + i, sum);
  }
  return i;
}

inline void merge_integers(const IntegerMerge& given) {
  constexpr int kCount = kLanes<double>;
  const IntegerMerge p = given;
  const bool only_adds = p.alpha == 1 && (p.beta == 0 || p.beta == 1) && p.sums.row_stride <= 1;
  for (Index j = 0; j < p.n; ++j) {
    Index i = only_adds ? add_integer_terms(p, j) : 0;
    for (; i + kCount <= p.m; i += kCount) merge_integer_rows<kCount>(p, i, j);
    for (; i < p.m; ++i) merge_integer_rows<1>(p, i, j);
  }
}

}  // namespace kerf::KERF_SET
