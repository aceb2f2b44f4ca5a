// iamax and iamin. Both look for the largest key, which is the magnitude or its negative.
#pragma once

#include <limits>

#include "kernel/generic/vector/level1.h"

namespace kerf::KERF_SET {

template <Extreme kExtreme, class V>
KERF_INLINE V signed_for(V magnitudes) {
  return kExtreme == Extreme::kLargest ? magnitudes : -magnitudes;
}

template <class T>
constexpr Real<T> kNoKey = -std::numeric_limits<Real<T>>::infinity();

// In every lane of an element, its magnitude.
template <class T, class V>
KERF_INLINE V magnitudes(V elements) {
  const V v = absolute(elements);
  if constexpr (kIsComplex<T>) {
    return v + swap_parts(v);
  } else {
    return v;
  }
}

template <Extreme kExtreme, class T>
KERF_INLINE auto keys(const T* x) {
  return signed_for<kExtreme>(magnitudes<T>(Wide<T>::get(x)));
}

// A fresh NaN is passed over. Where it could see how `fresh` was made, the compiler would compare and
// blend, which takes three times as long as the maximum.
constexpr auto kLarger = [](auto fresh, auto known) {
  fresh = in_register(fresh);
  return fresh > known ? fresh : known;
};

// The first element with this key from `start` on, or -1 if another thread has changed it.
template <Extreme kExtreme, class T>
KERF_INLINE Index first_with_key(Index n, const T* x, Real<T> wanted, Index start = 0) {
  if (n < kLanes<T>) {
    Index where = -1;
    for (Index i = n - 1; i >= start; --i)
      where = signed_for<kExtreme>(magnitude(x[i])) == wanted ? i : where;
    return where;
  }
  for (; start < n; start += kLanes<T>) {
    const Index i = min(start, n - kLanes<T>);
    const unsigned hits =
        equal_lanes(keys<kExtreme>(x + i), broadcast<typename Wide<T>::V>(wanted));
    if (hits != 0) return i + __builtin_ctz(hits) / kParts<T>;
  }
  return -1;
}

template <Extreme kExtreme, class Vector>
KERF_INLINE Index search_by_elements(Index n, Vector x) {
  auto largest = kNoKey<decltype(magnitude(x[0]))>;
  Index where = -1;
  for (Index i = 0; i < n; ++i)
    if (const auto key = signed_for<kExtreme>(magnitude(x[i])); key > largest) {
      largest = key;
      where = i;
    }
  return where;
}

// For one to kCount vectors, which stay in registers from the first pass to the second. The last
// ones overlap.
template <Extreme kExtreme, int kCount, class T>
KERF_INLINE Index search_in_registers(Index n, const T* x) {
  using V = typename Wide<T>::V;
  static_assert(kCount * kLanesOf<V> <= 64);
  const auto start = [n](int vector) { return min(vector * kLanes<T>, n - kLanes<T>); };
  V held[kCount], known[2];
  known[0] = known[1] = in_register(broadcast<V>(kNoKey<T>));
  KERF_UNROLL
  for (int c = 0; c < kCount; ++c) {
    held[c] = keys<kExtreme>(x + start(c));
    known[c % 2] = kLarger(held[c], known[c % 2]);
  }
  const V largest = broadcast<V>(fold_to_element<Real<T>>(kLarger(known[0], known[1]), kLarger));
  std::uint64_t hits = 0;
  KERF_UNROLL
  for (int c = 0; c < kCount; ++c)
    hits |= std::uint64_t{equal_lanes(held[c], largest)} << start(c) * kParts<T>;
  return hits == 0 ? -1 : __builtin_ctzll(hits) / kParts<T>;
}

// The largest keys in two vectors, lane by lane. A NaN is passed over.
template <Extreme kExtreme, class T, class V>
KERF_INLINE V larger_of_two(V first, V second, V known) {
  if constexpr (kIsComplex<T>) {
    const V u = absolute(first), v = absolute(second);
    constexpr int kPiece = kPieceLanes<Real<T>>;
    constexpr auto kReal = [](int lane) {
      const int within = lane % kPiece * 2;
      return lane / kPiece * kPiece + within % kPiece + within / kPiece * kLanesOf<V>;
    };
    return kLarger(
        signed_for<kExtreme>(shuffle<kReal>(u, v) +
                             shuffle<[](int lane) { return decltype(kReal)()(lane) + 1; }>(u, v)),
        known);
  } else {
    return kLarger(signed_for<kExtreme>(absolute(second)),
                   kLarger(signed_for<kExtreme>(absolute(first)), known));
  }
}

// In one pass: each lane keeps its largest key, and the group of vectors that had it first.
// Only that one group is then looked at again.
template <Extreme kExtreme, class T>
Index search(Index n, const T* x) {
  using R = Real<T>;
  using V = typename Wide<T>::V;
  using Starts = Mask<V>;
  constexpr Index kWide = kLanes<T>, kGroup = 8 * kWide;
  if (n < kWide) return search_by_elements<kExtreme>(n, x);
  // Only the largest is wanted often, and of short columns, by the factorizations.
  if (kExtreme == Extreme::kLargest && n <= 4 * kWide)
    return search_in_registers<kExtreme, 4>(n, x);
  const V none = in_register(broadcast<V>(kNoKey<T>));
  V known = none;
  Starts starts{};
  const auto take = [&](Index start, auto place) __attribute__((always_inline)) {
    V found = none;
    KERF_UNROLL
    for (Index i = start; i < start + kGroup; i += 2 * kWide)
      found = larger_of_two<kExtreme, T>(Wide<T>::get(x + place(i)),
                                         Wide<T>::get(x + place(i + kWide)), found);
    starts = found > known ? broadcast<Starts>(static_cast<Lane<Starts>>(start)) : starts;
    known = kLarger(found, known);
  };
  const auto within = [n](Index i) { return min(i, n - kWide); };
  // Seeing an element twice does no harm here, so a long vector can be read aligned.
  const Index second =
      n < 4 * kGroup ? kGroup : kGroup - kWide + elements_before_alignment(x + 1) + 1;
  // The first group and a ragged last one share the code that keeps them in bounds.
  for (Index i = 0; i < n;) {
    take(i, within);
    for (i = i == 0 ? second : n; i + kGroup <= n; i += kGroup)
      take(i, [](Index at) { return at; });
  }
  const R largest = fold_to_element<R>(known, kLarger);
  Index first = n;
  for (unsigned lanes = largest == kNoKey<T> ? 0 : equal_lanes(known, broadcast<V>(largest));
       lanes != 0; lanes &= lanes - 1)
    first = min(first, starts[__builtin_ctz(lanes)]);
  return first_with_key<kExtreme>(n, x, largest, first);
}

// On a copy, unless it is so short that loading what has just been stored would stall.
template <Extreme kExtreme, class T>
Index strided_search(Index n, Strided<const T> x) {
  using E = Gathered<T>;
  if (n < 48) return search_by_elements<kExtreme>(n, x);
  alignas(kCacheLine) T gathered[kLongestStridedSearch<T>];
  for (Index i = 0; i < n - E::kSize; i += E::kSize) E::put(gathered + i, elements_at<E>(x, i));
  E::put(gathered + n - E::kSize, elements_at<E>(x, n - E::kSize));
  return search<kExtreme>(n, gathered);
}

}  // namespace kerf::KERF_SET
