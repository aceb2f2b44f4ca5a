// trsm and trmm with a tiny triangle. The rows of X are points, and a vector of them stays in
// registers throughout. The bits are those of panel/triangular.h.
#pragma once

#include "kernel/generic/simd/points.h"
#include "kernel/point_kernels.h"

namespace kerf::KERF_SET {

// An element of the triangle, in every lane. A complex one has a second vector, which multiplies
// the swapped parts of a point.
template <class T>
struct Factor {
  using V = typename Wide<T>::V;

  V parts[kParts<T>];

  KERF_INLINE void set(T element) {
    parts[0] = broadcast<V>(real(element));
    if constexpr (kIsComplex<T>) parts[1] = alternate<V>(-element.im, element.im);
  }
  KERF_INLINE V times(V x) const { return with_swapped(x, x * parts[0]); }
  KERF_INLINE V times_plus(V x, V sum) const {
    return with_swapped(x, multiply_add(x, parts[0], sum));
  }

 private:
  KERF_INLINE V with_swapped([[maybe_unused]] V x, V sum) const {
    if constexpr (kIsComplex<T>) sum = multiply_add(swap_parts(x), parts[1], sum);
    return sum;
  }
};

// The factors are packed by columns.
KERF_INLINE constexpr Index packed_at(Index i, Index j) { return j * (j + 1) / 2 + i; }

template <class T, int kOrder, class V>
KERF_INLINE void solve_points(const Factor<T>* u, bool unit, V (&v)[kOrder]) {
  KERF_UNROLL
  for (int i = 0; i < kOrder; ++i) {
    if (!unit) v[i] = u[packed_at(i, i)].times(v[i]);
    // With i in its bounds, GCC 12 would unroll this too late for an order of 2, and spill v.
    KERF_UNROLL
    for (int j = 0; j < kOrder; ++j)
      if (j > i) v[j] = u[packed_at(i, j)].times_plus(v[i], v[j]);
  }
}

template <class T, int kOrder, class V>
KERF_INLINE void multiply_points(const Factor<T>* u, bool unit, V (&v)[kOrder]) {
  KERF_UNROLL
  for (int j = kOrder - 1; j >= 0; --j) {
    if (!unit) v[j] = u[packed_at(j, j)].times(v[j]);
    KERF_UNROLL
    for (int i = 0; i < j; ++i) v[j] = u[packed_at(i, j)].times_plus(v[i], v[j]);
  }
}

// A step for one vector of points: its coordinates, and where they lie.
#define KERF_POINTS [&](V(&own)[kOrder], [[maybe_unused]] View<T> at) __attribute__((always_inline))

template <class T, int kOrder>
void triangle_in_registers(const PanelTriangle<T>& t, const Factor<T>* u, const View<T>& first,
                           Index points) {
  using V = typename Wide<T>::V;
  // The tests in the loop would take longer than a vector of the shortest points.
  constexpr int kVectors = kOrder == 2 || kOrder == 3 ? kTriangleVectors : 1;
  const Real<T> alpha = t.alpha;
  const bool solve = t.operation == Operation::kSolve, unit = t.diagonal == nullptr;
  bool scales = alpha != 1;
  keep_in_one_register(scales);
  const bool changes_first = scales || !unit;
  const bool by_columns = first.row_stride == 1;
  // Backwards, a contiguous point is loaded from its lowest address, and turned round.
  const bool reversed = !by_columns && first.column_stride < 0;
  View<T> x = first.from(0, reversed ? kOrder - 1 : 0);
  for (; points != 0; points -= kVectors * kLanes<T>) {
    keep_in_one_register(x.data);
    keep_in_one_register(u);  // Or the compiler would copy the factors to the stack.
    V v[kVectors][kOrder];
    const auto for_each = [&](auto step) __attribute__((always_inline)) {
      step(v[0], x);
      if constexpr (kVectors == 2) step(v[1], x.from(kLanes<T>, 0));
    };
    const auto turn_round = KERF_POINTS {
      KERF_UNROLL
      for (int j = 0; j < kOrder / 2; ++j) exchange(own[j], own[kOrder - 1 - j]);
    };
    if (by_columns) [[likely]] {
      for_each(KERF_POINTS { get_points<T>({at.data, 1, at.column_stride}, own); });
    } else {
      for_each(KERF_POINTS { get_rows(at.data, at.row_stride, own); });
      if (reversed) for_each(turn_round);
    }
    if (scales) [[unlikely]] {
      for_each(KERF_POINTS {
        KERF_UNROLL
        for (V& each : own) each *= alpha;
      });
    }
    if (solve) {
      for_each(KERF_POINTS { solve_points(u, unit, own); });
    } else {
      for_each(KERF_POINTS { multiply_points(u, unit, own); });
    }
    if (by_columns) [[likely]] {
      for_each(KERF_POINTS {
        KERF_UNROLL
        for (int j = 0; j < kOrder; ++j)
          if (j > 0 || changes_first) Wide<T>::put(at.data + j * at.column_stride, own[j]);
      });
    } else {
      if (reversed) for_each(turn_round);
      for_each(KERF_POINTS { put_rows(own, at.data, at.row_stride); });
    }
    x.data += kVectors * kLanes<T> * x.row_stride;
  }
}

// `room` holds the factors.
template <class T>
void trxm_of_points(const PanelTriangle<T>& t, const View<T>& x, Index points, T* room) {
  static constexpr auto kKernels = table_by_size<kMostCoordinates>(
      []<int kOrder>() { return &triangle_in_registers<T, kOrder>; });
  auto* const u = reinterpret_cast<Factor<T>*>(room);
  for (Index j = 0; j < t.order; ++j) {
    for (Index i = 0; i < j; ++i) {
      const T element = conjugate(t.view(i, j), t.conjugated);
      u[packed_at(i, j)].set(t.operation == Operation::kSolve ? -element : element);
    }
    if (t.diagonal != nullptr) u[packed_at(j, j)].set(t.diagonal[j]);
  }
  kKernels.entries[t.order - 1](t, u, x, points);
}

}  // namespace kerf::KERF_SET
