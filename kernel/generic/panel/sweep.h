// What the kernels of the factorizations share: a sweep down a few columns at once, in whole
// vectors and then in ever narrower ones, so that no lane is idle and nothing is masked.
#pragma once

#include "kernel/generic/vector/extremes.h"
#include "kernel/generic/vector/level2.h"
#include "kernel/long_sums.h"

namespace kerf::KERF_SET {

// A sweep applies this many elementary transformations at once, to this many columns.
template <class T>
constexpr int kTerms = at_once(4 / kParts<T>);
constexpr int kSweptColumns = kRegisters >= 32 ? 4 : 2;

// Elements that are about to be multiplied. Complex ones are held a second time, multiplied by i,
// so that each product is two real multiply-adds.
template <class T, class V>
struct Multiplicand {
  V v, turned;

  Multiplicand() = default;
  KERF_INLINE explicit Multiplicand(V elements) : v(in_register(elements)) {
    if constexpr (kIsComplex<T>) turned = flip_signs(swap_parts(v), quarter_turn<V>(false));
  }

  // sum - v * factor
  KERF_INLINE V taken_from(V sum, T factor) const {
    sum = multiply_add(-v, broadcast<V>(real(factor)), sum);
    if constexpr (kIsComplex<T>) sum = multiply_add(-turned, broadcast<V>(factor.im), sum);
    return sum;
  }

  // Adds conjugate(v) * other to kParts<T> sums, whose lanes add up to the parts of a dot product.
  KERF_INLINE void add_dot(V other, V* sums) const {
    sums[0] = multiply_add(v, other, sums[0]);
    if constexpr (kIsComplex<T>) sums[1] = multiply_add(turned, other, sums[1]);
  }
};

// Element `index` of real numbers that are the parts of elements.
template <class T>
KERF_INLINE T from_parts(const Real<T>* parts, int index) {
  if constexpr (kIsComplex<T>) {
    return {parts[2 * index], parts[2 * index + 1]};
  } else {
    return parts[index];
  }
}

// The end of the rows at which the whole vectors lie. It is the one that stays put from one step of
// a factorization to the next, so that loads match the stores before them, and keep their
// alignment.
enum class Anchor { kBottom, kTop };

template <class T, class E, int kSums, class Step, class Combine>
KERF_INLINE void sweep_in_halves(Range rest, typename E::V (&sums)[kSums], Real<T> (&totals)[kSums],
                                 Step step, Combine combine) {
  if constexpr (E::kSize > kPieceLanes<T>) {
    using Next = Elements<T, E::kSize / 2>;
    typename Next::V halves[kSums];
    KERF_UNROLL
    for (int s = 0; s < kSums; ++s) halves[s] = combine(low_half(sums[s]), high_half(sums[s]));
    if (rest.size() >= Next::kSize) step(Next(), rest.end -= Next::kSize, halves);
    sweep_in_halves<T, Next>(rest, halves, totals, step, combine);
  } else {
    typename Single<T>::V singles[kSums];
    KERF_UNROLL
    for (int s = 0; s < kSums; ++s) singles[s] = fold_to_element<T>(sums[s], combine);
    if constexpr (E::kSize == 2) {
      if (rest.size() > 0) step(Single<T>(), rest.begin, singles);
    } else if constexpr (E::kSize > 2) {
      while (rest.size() > 0) step(Single<T>(), --rest.end, singles);
    }
    KERF_UNROLL
    for (int s = 0; s < kSums; ++s) {
      if constexpr (kIsComplex<T>) {
        totals[s] = combine(singles[s][0], singles[s][1]);
      } else {
        totals[s] = singles[s];
      }
    }
  }
}

// Calls step(Elements, i, sums) to cover the rows. The sums start as zeros, and `combine` makes a
// total of the lanes of each. Long sums are added in runs. The order depends on the number of rows
// alone, never on an address.
template <class T, int kSums, class Step, class Combine = decltype(kAdd)>
KERF_INLINE void sweep(Range rows, Real<T> (&totals)[kSums], Step step, Combine combine = kAdd,
                       Anchor anchor = Anchor::kBottom) {
  const Index spare = rows.size() & (kLanes<T> - 1);
  const Index first = anchor == Anchor::kBottom ? rows.begin + spare : rows.begin;
  const Index end = first + rows.size() - spare;
  typename Wide<T>::V sums[kSums];
  const auto run = [&](Range part) __attribute__((always_inline)) {
    for (Index i = part.begin; i < part.end; i += kLanes<T>) step(Wide<T>(), i, sums);
  };
  if constexpr (std::is_same_v<const Combine, decltype(kAdd)>) {
    add_in_runs({first, end}, kTermsInARun * kLanes<T>, sums, run);
  } else {
    KERF_UNROLL
    for (auto& sum : sums) sum = typename Wide<T>::V{};
    run({first, end});
  }
  sweep_in_halves<T, Wide<T>>(
      anchor == Anchor::kBottom ? Range{rows.begin, first} : Range{end, rows.end}, sums, totals,
      step, combine);
}

// The same without sums: step(Elements, i).
template <class T, class Step>
KERF_INLINE void sweep(Range rows, Step step) {
  Real<T> unused[1];
  sweep<T>(
      rows, unused, KERF_STEP(Index i, auto& /*sums*/) { step(E(), i); }, kLarger);
}

// C -= A * B in these rows, where A has kDepth columns and C has kCount. b[c] is a column of B.
template <class T, int kCount, int kDepth>
KERF_INLINE void subtract_product(Range rows, const T* a, Index lda, const T (&b)[kCount][kDepth],
                                  T* c, Index ldc) {
  sweep<T>(
      rows, KERF_STEP(Index i) {
        Multiplicand<T, typename E::V> x[kDepth];
        KERF_UNROLL
        for (int l = 0; l < kDepth; ++l)
          x[l] = Multiplicand<T, typename E::V>(E::get(a + l * lda + i));
        typename E::V sums[kCount];
        KERF_UNROLL
        for (int j = 0; j < kCount; ++j) {
          sums[j] = E::get(c + j * ldc + i);
          KERF_UNROLL
          for (int l = 0; l < kDepth; ++l) sums[j] = x[l].taken_from(sums[j], b[j][l]);
        }
        KERF_UNROLL
        for (int j = 0; j < kCount; ++j) E::put(c + j * ldc + i, sums[j]);
      });
}

}  // namespace kerf::KERF_SET
