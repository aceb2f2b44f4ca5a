// A sequence of plane rotations. Each shares a line of the matrix with the one before, and a part
// of that line stays in registers through them all.
#pragma once

#include "kernel/generic/panel/sweep.h"
#include "kernel/panel_kernels.h"

namespace kerf::KERF_SET {

// For kCount registers' worth of each line, `apart` elements from one another.
template <class T, class E, int kCount>
KERF_INLINE void rotate_part(const Rotations<T>& r, Index first, Index apart) {
  using V = typename E::V;
  T *shared = r.shared + first, *other = r.other + first;
  const Index step = r.step, count = r.count;
  const Strided<const Real<T>> cosines{r.cosines.data, r.cosines.stride},
      sines{r.sines.data, r.sines.stride};
  const bool moves = r.moves, negated = r.negated;
  V carried[kCount];
  KERF_UNROLL
  for (int i = 0; i < kCount; ++i) carried[i] = E::get(shared + i * apart);
  for (Index turn = 0; turn < count; ++turn, other += step) {
    const Real<T> cosine = cosines[turn], sine = negated ? -sines[turn] : sines[turn];
    // As in the reference, an identity is skipped, and so spreads no NaN.
    const bool identity = cosine == 1 && sine == 0;
    const V c = broadcast<V>(cosine), s = broadcast<V>(sine);
    V others[kCount];
    KERF_UNROLL
    for (int i = 0; i < kCount; ++i) others[i] = E::get(other + i * apart);
    const auto turned = [&](int i, bool is_carried) __attribute__((always_inline)) {
      return is_carried == moves ? multiply_add(-s, carried[i], c * others[i])
                                 : multiply_add(c, carried[i], s * others[i]);
    };
    const auto advance = [&](T * to) __attribute__((always_inline)) {
      KERF_UNROLL
      for (int i = 0; i < kCount; ++i) {
        E::put(to + i * apart, turned(i, false));
        carried[i] = turned(i, true);
      }
    };
    if (!moves) {
      if (!identity) advance(other);
      continue;
    }
    if (identity) [[unlikely]] {
      KERF_UNROLL
      for (int i = 0; i < kCount; ++i) {
        E::put(shared + i * apart, carried[i]);
        carried[i] = others[i];
      }
    } else {
      advance(shared);
    }
    shared = other;
  }
  KERF_UNROLL
  for (int i = 0; i < kCount; ++i) E::put(shared + i * apart, carried[i]);
}

template <class R>
[[gnu::noinline]] void rotate_columns(const Rotations<R>& r, Index length) {
  const Index whole = length / kLanes<R>;
  for_each_group<4, 2, 1>(
      {0, whole}, KERF_GROUP(Index vector) {
        rotate_part<R, Wide<R>, kCount>(r, vector * kLanes<R>, kLanes<R>);
      });
  Index i = whole * kLanes<R>;
  if constexpr (kLanes<R> >= 4 * kPieceLanes<R>)
    if (length - i >= kLanes<R> / 2) {
      rotate_part<R, Elements<R, kLanes<R> / 2>, 1>(r, i, 0);
      i += kLanes<R> / 2;
    }
  if (length - i >= kPieceLanes<R>) {
    rotate_part<R, Piece<R>, 1>(r, i, 0);
    i += kPieceLanes<R>;
  }
  for_each_group<3, 2, 1>(
      {i, length}, KERF_GROUP(Index j) { rotate_part<R, Single<R>, kCount>(r, j, 1); });
}

template <class T>
void rotate_rows(const Rotations<T>& r, Index length, Index ld) {
  for_each_group<6, 3, 2, 1>(
      {0, length}, KERF_GROUP(Index j) { rotate_part<T, Single<T>, kCount>(r, j * ld, ld); });
}

}  // namespace kerf::KERF_SET
