// trsm and trmm with a tiny triangle. The rows of X are points, and a vector of them stays in
// registers throughout. The bits are those of panel/triangular.h.
#pragma once

#include "kernel/generic/simd/transposed.h"
#include "kernel/limits.h"
#include "kernel/panel_kernels.h"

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

template <class T, int kOrder>
void triangle_in_registers(const PanelTriangle<T>& t, const Factor<T>* u, const View<T>& first,
                           Index vectors) {
  using V = typename Wide<T>::V;
  const Real<T> alpha = t.alpha;
  const bool solve = t.operation == Operation::kSolve, unit = t.diagonal == nullptr;
  bool scales = alpha != 1;
  keep_in_one_register(scales);
  // Backwards, a contiguous point is loaded from its lowest address, and turned round.
  const bool reversed = first.row_stride != 1 && first.column_stride < 0;
  View<T> x = first.from(0, reversed ? kOrder - 1 : 0);
  for (; vectors != 0; --vectors, x.data += kLanes<T> * x.row_stride) {
    keep_in_one_register(x.data);
    keep_in_one_register(u);  // Or the compiler would copy the factors to the stack.
    V v[kOrder];
    const auto turn_round = [&]() __attribute__((always_inline)) {
      KERF_UNROLL
      for (int j = 0; j < kOrder / 2; ++j) exchange(v[j], v[kOrder - 1 - j]);
    };
    get_points(x.read_only(), v);
    if (reversed) turn_round();
    if (scales) {
      KERF_UNROLL
      for (V& each : v) each *= alpha;
    }
    if (solve) {
      KERF_UNROLL
      for (int i = 0; i < kOrder; ++i) {
        if (!unit) v[i] = u[packed_at(i, i)].times(v[i]);
        KERF_UNROLL
        for (int j = i + 1; j < kOrder; ++j) v[j] = u[packed_at(i, j)].times_plus(v[i], v[j]);
      }
    } else {
      KERF_UNROLL
      for (int j = kOrder - 1; j >= 0; --j) {
        if (!unit) v[j] = u[packed_at(j, j)].times(v[j]);
        KERF_UNROLL
        for (int i = 0; i < j; ++i) v[j] = u[packed_at(i, j)].times_plus(v[i], v[j]);
      }
    }
    if (reversed) turn_round();
    put_points(v, x);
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
  kKernels.entries[t.order - 1](t, u, x, points / kLanes<T>);
}

}  // namespace kerf::KERF_SET
