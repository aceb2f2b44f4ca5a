// Level 1. A Vector is a Pointer, whose elements are contiguous, or is Strided.
#pragma once

#include "kernel/generic/gemm/dot.h"
#include "kernel/generic/simd/elements.h"
#include "kernel/long_sums.h"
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

template <class T, template <class> class Vector, class Factor = T>
void scal(Index n, Factor alpha, Vector<T> x) {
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

template <class T, template <class> class Vector>
void copy_vector(Index n, Vector<const T> x, Vector<T> y) {
  for_each_element(
      n, y, KERF_STEP(Index i) { E::put(&y[i], E::get(&x[i])); });
}

// The main loop of `reduce`, over n elements, with loads that begin `skew` elements late. The lanes of
// all the chains make a ring, which is turned by as much. So each lane adds the same terms as ever.
template <class T, class V, int kChains, int kSums, class Add>
KERF_INLINE void add_in_turned_ring(Index n, Index skew, V (&sums)[kChains][kSums], Add add) {
  constexpr Index kWide = kLanes<T>;
  const Index early = skew * kParts<T>, late = kLanesOf<V> - early;
  const auto turned = [source = lanes_from<V>(early)](V v) { return permute(v, v, source); };
  const auto add_whole = [&](int chain, Index i) __attribute__((always_inline)) {
    add(sums[chain], [i](auto x) { return Wide<T>::get(x + i); });
  };
  add(sums[0], [=](auto x) { return turned(Wide<T>::get(x)); });
  KERF_UNROLL
  for (V& sum : sums[0]) sum = keep_last(sum, early);
  for (Index i = skew - kWide;; add_whole(0, i)) {
    KERF_UNROLL
    for (int chain = 1; chain < kChains; ++chain) add_whole(chain, i + chain * kWide);
    i += kChains * kWide;
    if (i + kWide > n) break;
  }
  V ended[kSums];
  KERF_UNROLL
  for (int s = 0; s < kSums; ++s) ended[s] = sums[0][s];
  add(ended, [=](auto x) { return turned(keep_last(Wide<T>::get(x + n - kWide), late)); });
  KERF_UNROLL
  for (int s = 0; s < kSums; ++s) {
    const V first = keep_last(~Mask<V>{}, early) ? sums[0][s] : ended[s];
    KERF_UNROLL
    for (int chain = 0; chain < kChains; ++chain)
      sums[chain][s] =
          permute(chain == 0 ? first : sums[chain][s],
                  chain + 1 < kChains ? sums[chain + 1][s] : first, lanes_from<V>(late));
  }
}

// kSums sums over n elements. add(sums, get) adds one register's worth to them, where get(x) loads it
// from the vector x. The order depends on n alone, never on an address. If loads are the limit, those
// from a contiguous `to_align` are aligned.
template <class T, class E, int kSums, class Add, class Vector = std::nullptr_t>
KERF_INLINE void reduce(Index n, typename Single<T>::V (&totals)[kSums], Add add,
                        [[maybe_unused]] Vector to_align = nullptr) {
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
    if constexpr (kRealigns && std::is_pointer_v<Vector>) {
      const Index skew = elements_before_alignment(to_align);
      if (n >= 32 * kWide && skew != 0) {
        i = round_down(n, kChains * kWide);
        add_in_turned_ring<T>(i, skew, sums, add);
      }
    }
    while (i + kChains * kWide <= n) add_to_chains(kChains);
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
      n, totals,
      KERF_TERM {
        if constexpr (kIsComplex<T>) {
          const auto u = in_register(get(x)), v = in_register(get(y));
          sums[0] = multiply_add(u, v, sums[0]);
          sums[1] = multiply_add(u, swap_parts(v), sums[1]);
        } else {
          sums[0] = multiply_add(get(x), get(y), sums[0]);
        }
      },
      x);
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
      n, total, KERF_TERM { sums[0] += absolute(get(x)); }, x);
  return sum_of_parts<T>(total[0]);
}

template <class T, template <class> class Vector>
[[gnu::noinline]] Real<T> squares_of_a_run(Index n, Vector<const T> x) {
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

// Other libraries sum squares in a wider type. To be as accurate, these runs are short.
template <class T, template <class> class Vector>
[[gnu::noinline]] Real<T> squares_in_runs(Index n, Index longest, Vector<const T> x) {
  return sum_of_runs({0, n}, longest, [=](Range run) {
    if constexpr (std::is_pointer_v<Vector<T>>) {
      return squares_of_a_run<T, Vector>(run.size(), x + run.begin);
    } else {
      return squares_of_a_run<T, Vector>(run.size(), x.from(run.begin));
    }
  });
}

template <class T, template <class> class Vector>
Real<T> sum_of_squares(Index n, Vector<const T> x) {
  constexpr Index kLongest = kTermsInARun * StepOf<T, Vector>::kSize;  // Shared by the chains.
  return n <= kLongest ? squares_of_a_run<T, Vector>(n, x)
                       : squares_in_runs<T, Vector>(n, kLongest, x);
}

inline double dot_in_double(Index n, const float* x, const float* y) {
  using Wider = Simd<double>;
  constexpr Index kWidth = kLanes<double>, kChains = 4;
  return sum_of_runs({0, n}, kTermsInARun * kChains * kWidth, [=](Range run) {
    Wider sums[kChains] = {};
    Index i = run.begin;
    const auto add = [&](Wider & sum) __attribute__((always_inline)) {
      sum = multiply_add(load_as_doubles(x + i), load_as_doubles(y + i), sum);
      i += kWidth;
    };
    while (i + kChains * kWidth <= run.end) {
      add(sums[0]);
      add(sums[1]);
      add(sums[2]);
      add(sums[3]);
    }
    while (i + kWidth <= run.end) add(sums[0]);
    double total = fold_to_element<double>((sums[0] + sums[1]) + (sums[2] + sums[3]), kAdd);
    for (; i < run.end; ++i) total += double{x[i]} * y[i];
    return total;
  });
}

}  // namespace kerf::KERF_SET
