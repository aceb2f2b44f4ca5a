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

inline void merge_integers(const IntegerMerge& given) {
  constexpr int kCount = kLanes<double>;
  const IntegerMerge p = given;
  for (Index j = 0; j < p.n; ++j) {
    Index i = 0;
    for (; i + kCount <= p.m; i += kCount) merge_integer_rows<kCount>(p, i, j);
    for (; i < p.m; ++i) merge_integer_rows<1>(p, i, j);
  }
}

}  // namespace kerf::KERF_SET
