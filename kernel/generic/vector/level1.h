// Level 1. A Vector is a Pointer, whose elements are contiguous, or is Strided.
#pragma once

#include "kernel/generic/gemm/dot.h"
#include "kernel/generic/simd/elements.h"
#include "kernel/vector_kernels.h"

#define KERF_STEP(...) [&]<class E>(E, __VA_ARGS__) __attribute__((always_inline))

namespace kerf::KERF_SET {

template <class T>
using Pointer = T*;

// What a sum takes from a vector in one step.
template <class T, template <class> class Vector, class IfStrided = Gathered<T>>
using StepOf = std::conditional_t<std::is_pointer_v<Vector<T>>, Wide<T>, IfStrided>;

template <class T, template <class> class Vector>
void axpy(Index n, T alpha, Vector<const T> x, Vector<T> y) {
  for_each_element(
      n, y, KERF_STEP(Index i) { E::put(&y[i], times_plus(alpha, E::get(&x[i]), E::get(&y[i]))); });
}

template <class T, template <class> class Vector>
void axpby(Index n, T alpha, Vector<const T> x, T beta, Vector<T> y) {
  if (beta == T(0))
    return for_each_element(
        n, y, KERF_STEP(Index i) { E::put(&y[i], times(alpha, E::get(&x[i]))); });
  for_each_element(
      n, y, KERF_STEP(Index i) {
        E::put(&y[i], times_plus(alpha, E::get(&x[i]), times(beta, E::get(&y[i]))));
      });
}

template <class T, template <class> class Vector>
void scal(Index n, T alpha, Vector<T> x) {
  for_each_element(
      n, x, KERF_STEP(Index i) { E::put(&x[i], times(alpha, E::get(&x[i]))); });
}

template <class T, template <class> class Vector>
void rot(Index n, Vector<T> x, Vector<T> y, const Rotation<Real<T>>& rotation) {
  const Real<T> xx = rotation.xx, xy = rotation.xy, yx = rotation.yx, yy = rotation.yy;
  for_each_element(
      n, x, KERF_STEP(Index i) {
        const auto u = in_register(E::get(&x[i])), v = in_register(E::get(&y[i]));
        E::put(&y[i], times_plus(yy, v, times(yx, u)));
        E::put(&x[i], times_plus(xx, u, times(xy, v)));
      });
}

template <class T, template <class> class Vector>
void swap(Index n, Vector<T> x, Vector<T> y) {
  for_each_element(
      n, x, KERF_STEP(Index i) {
        const auto u = E::get(&x[i]), v = E::get(&y[i]);
        E::put(&x[i], v);
        E::put(&y[i], u);
      });
}

template <class T>
void strided_copy(Index n, Strided<const T> x, Strided<T> y) {
  for_each_element(
      n, y, KERF_STEP(Index i) { E::put(&y[i], E::get(&x[i])); });
}

// kSums sums over n elements. add(Elements, sums, get) adds one register's worth to them, where
// get(x) loads it from the vector x. The order depends on n alone, never on an address.
template <class T, class E, int kSums, class Add>
KERF_INLINE void reduce(Index n, typename Single<T>::V (&totals)[kSums], Add add) {
  using V = typename E::V;
  constexpr Index kWide = E::kSize, kChains = kWide < kLanes<T> ? 4 : 8 / kSums;
  if (n < kWide) {
    for (auto& total : totals) total = typename Single<T>::V{};
    for (Index i = 0; i < n; ++i) add(totals, [i](auto x) { return Single<T>::get(&x[i]); });
    return;
  }
  V sums[kChains][kSums];
  KERF_UNROLL
  for (auto& chain : sums) {
    KERF_UNROLL
    for (V& sum : chain) sum = V{};
  }
  Index i = 0;
  const auto add_to_chains = [&](Index count) __attribute__((always_inline)) {
    KERF_UNROLL
    for (Index chain = 0; chain < count; ++chain, i += kWide)
      add(sums[chain], [i](auto x) { return elements_at<E>(x, i); });
  };
  const auto halve_chains = [&](Index count) __attribute__((always_inline)) {
    KERF_UNROLL
    for (Index chain = 0; chain < count; ++chain) {
      KERF_UNROLL
      for (int sum = 0; sum < kSums; ++sum) sums[chain][sum] += sums[chain + count][sum];
    }
  };
  if (n >= kChains * kWide) {
    do add_to_chains(kChains);
    while (i + kChains * kWide <= n);
    halve_chains(kChains / 2);
  }
  if constexpr (kChains == 8) {
    if (i + 4 * kWide <= n) add_to_chains(4);
    halve_chains(2);
  }
  if (i + 2 * kWide <= n) add_to_chains(2);
  if (i + kWide <= n) add_to_chains(1);
  if constexpr (kWide > 1)
    if (i < n)
      add(sums[1],
          [=](auto x) { return keep_last(elements_at<E>(x, n - kWide), (n - i) * kParts<T>); });
  halve_chains(1);
  KERF_UNROLL
  for (int sum = 0; sum < kSums; ++sum) totals[sum] = fold_to_element<T>(sums[0][sum], kAdd);
}

#define KERF_TERM [=](auto& sums, auto get) __attribute__((always_inline))

template <class T, template <class> class Vector>
T vector_dot(Index n, Vector<const T> x, Vector<const T> y, [[maybe_unused]] bool conjugate_x) {
  typename Single<T>::V totals[kParts<T>];
  // With one operation for two loads, gathering real numbers costs more than it saves.
  reduce<T, StepOf<T, Vector, std::conditional_t<kIsComplex<T>, Gathered<T>, Single<T>>>>(
      n, totals, KERF_TERM {
        if constexpr (kIsComplex<T>) {
          const auto u = in_register(get(x)), v = in_register(get(y));
          sums[0] = multiply_add(u, v, sums[0]);
          sums[1] = multiply_add(u, swap_parts(v), sums[1]);
        } else {
          sums[0] = multiply_add(get(x), get(y), sums[0]);
        }
      });
  if constexpr (kIsComplex<T>) {
    return finish_dot<T>(totals[0], totals[1], conjugate_x);
  } else {
    return totals[0];
  }
}

// The sum of the parts of an element, as Single<T> holds it.
template <class T, class V>
KERF_INLINE Real<T> sum_of_parts(V element) {
  if constexpr (kIsComplex<T>) {
    return element[0] + element[1];
  } else {
    return element;
  }
}

template <class T, template <class> class Vector>
Real<T> asum(Index n, Vector<const T> x) {
  typename Single<T>::V total[1];
  reduce<T, StepOf<T, Vector>>(
      n, total, KERF_TERM { sums[0] += absolute(get(x)); });
  return sum_of_parts<T>(total[0]);
}

template <class T, template <class> class Vector>
Real<T> sum_of_squares(Index n, Vector<const T> x) {
  using Limits = SquareLimits<Real<T>>;
  typename Single<T>::V total[1];
  reduce<T, StepOf<T, Vector>>(
      n, total, KERF_TERM {
        auto v = absolute(get(x));
        // Hidden from the compiler, which would otherwise use blends in place of min and max.
        v = Limits::clamp(v, in_register(broadcast<decltype(v)>(Limits::kLeast)),
                          in_register(broadcast<decltype(v)>(Limits::kMost)));
        sums[0] = multiply_add(v, v, sums[0]);
      });
  return sum_of_parts<T>(total[0]);
}

template <class R>
double dot_in_double(Index n, const R* x, const R* y) {
  constexpr Index kBlock = 256;
  double total = 0, wide_x[kBlock], wide_y[kBlock];
  for (Index first = 0; first < n; first += kBlock) {
    const Index count = min(kBlock, n - first);
    Index i = 0;
    for (; i + kLanes<double> <= count; i += kLanes<double>) {
      using From = Simd<R, kLanes<double>>;
      store(wide_x + i, __builtin_convertvector(load<From>(x + first + i), Simd<double>));
      store(wide_y + i, __builtin_convertvector(load<From>(y + first + i), Simd<double>));
    }
    for (; i < count; ++i) wide_x[i] = x[first + i], wide_y[i] = y[first + i];
    total += vector_dot<double, Pointer>(count, wide_x, wide_y, false);
  }
  return total;
}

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

template <class T>
KERF_INLINE auto magnitudes(const T* x) {
  return magnitudes<T>(Wide<T>::get(x));
}

// A fresh NaN is passed over.
constexpr auto kLarger = [](auto fresh, auto known) { return fresh > known ? fresh : known; };

// The first element of this magnitude from `start` on, or -1 if another thread has changed it.
template <class T>
KERF_INLINE Index first_of_magnitude(Index n, const T* x, Real<T> wanted, Index start = 0) {
  if (n < kLanes<T>) {
    Index where = -1;
    for (Index i = n - 1; i >= start; --i) where = magnitude(x[i]) == wanted ? i : where;
    return where;
  }
  for (; start < n; start += kLanes<T>) {
    const Index i = min(start, n - kLanes<T>);
    const unsigned hits = equal_lanes(magnitudes(x + i), broadcast<typename Wide<T>::V>(wanted));
    if (hits != 0) return i + __builtin_ctz(hits) / kParts<T>;
  }
  return -1;
}

template <class Vector>
KERF_INLINE Index iamax_by_elements(Index n, Vector x) {
  decltype(magnitude(x[0])) largest = -1;
  Index where = -1;
  for (Index i = 0; i < n; ++i)
    if (magnitude(x[i]) > largest) largest = magnitude(x[i]), where = i;
  return where;
}

// For one to kCount vectors, which stay in registers from the first pass to the second. The last
// ones overlap.
template <int kCount, class T>
KERF_INLINE Index iamax_in_registers(Index n, const T* x) {
  using V = typename Wide<T>::V;
  static_assert(kCount * kLanesOf<V> <= 64);
  const auto start = [n](int vector) { return min(vector * kLanes<T>, n - kLanes<T>); };
  V held[kCount], known[2];
  known[0] = known[1] = in_register(broadcast<V>(Real<T>(-1)));
  KERF_UNROLL
  for (int c = 0; c < kCount; ++c) {
    held[c] = magnitudes(x + start(c));
    known[c % 2] = kLarger(held[c], known[c % 2]);
  }
  const V largest = broadcast<V>(fold_to_element<Real<T>>(kLarger(known[0], known[1]), kLarger));
  std::uint64_t hits = 0;
  KERF_UNROLL
  for (int c = 0; c < kCount; ++c)
    hits |= std::uint64_t{equal_lanes(held[c], largest)} << start(c) * kParts<T>;
  return hits == 0 ? -1 : __builtin_ctzll(hits) / kParts<T>;
}

// The largest magnitudes in two vectors, lane by lane. A NaN is passed over.
template <class T, class V>
KERF_INLINE V larger_of_two(V first, V second, V known) {
  if constexpr (kIsComplex<T>) {
    const V u = absolute(first), v = absolute(second);
    constexpr int kPiece = kPieceLanes<Real<T>>;
    constexpr auto kReal = [](int lane) {
      const int within = lane % kPiece * 2;
      return lane / kPiece * kPiece + within % kPiece + within / kPiece * kLanesOf<V>;
    };
    return kLarger(
        shuffle<kReal>(u, v) + shuffle<[](int lane) { return decltype(kReal)()(lane) + 1; }>(u, v),
        known);
  } else {
    return kLarger(absolute(second), kLarger(absolute(first), known));
  }
}

// In one pass: each lane keeps its largest magnitude, and the group of vectors that had it first.
// Only that one group is then looked at again.
template <class T>
Index iamax(Index n, const T* x) {
  using R = Real<T>;
  using V = typename Wide<T>::V;
  using Starts = Mask<V>;
  constexpr Index kWide = kLanes<T>, kGroup = 8 * kWide;
  if (n < kWide) return iamax_by_elements(n, x);
  if (n <= 4 * kWide) return iamax_in_registers<4>(n, x);
  const V none = in_register(broadcast<V>(R(-1)));
  V known = none;
  Starts starts{};
  const auto take = [&](Index start, auto place) __attribute__((always_inline)) {
    V found = none;
    KERF_UNROLL
    for (Index i = start; i < start + kGroup; i += 2 * kWide)
      found =
          larger_of_two<T>(Wide<T>::get(x + place(i)), Wide<T>::get(x + place(i + kWide)), found);
    starts = found > known ? broadcast<Starts>(static_cast<Lane<Starts>>(start)) : starts;
    known = kLarger(found, known);
  };
  const auto within = [n](Index i) { return min(i, n - kWide); };
  take(0, within);
  // Seeing an element twice does no harm here, so a long vector can be read aligned.
  Index i = n < 4 * kGroup ? kGroup : kGroup - kWide + elements_before_alignment(x + 1) + 1;
  for (; i + kGroup <= n; i += kGroup) take(i, [](Index at) { return at; });
  if (i < n) take(i, within);
  const R largest = fold_to_element<R>(known, kLarger);
  Index first = n;
  for (unsigned lanes = largest < 0 ? 0 : equal_lanes(known, broadcast<V>(largest)); lanes != 0;
       lanes &= lanes - 1)
    first = min(first, starts[__builtin_ctz(lanes)]);
  return first_of_magnitude(n, x, largest, first);
}

// On a copy, unless it is so short that loading what has just been stored would stall.
template <class T>
Index strided_iamax(Index n, Strided<const T> x) {
  using E = Gathered<T>;
  if (n < 48) return iamax_by_elements(n, x);
  alignas(kCacheLine) T gathered[kLongestStridedSearch<T>];
  for (Index i = 0; i < n - E::kSize; i += E::kSize) E::put(gathered + i, elements_at<E>(x, i));
  E::put(gathered + n - E::kSize, elements_at<E>(x, n - E::kSize));
  return iamax(n, gathered);
}

}  // namespace kerf::KERF_SET
