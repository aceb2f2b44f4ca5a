// LU of a square whose columns are a few vectors long. No row moves until the end: a step works on
// whole columns, with multipliers of 0 for the rows that are done. If a column does not fill its
// vectors, the last overlaps the one before it, and the repeated rows count as done.
#pragma once

#include "kernel/generic/panel/sweep.h"
#include "kernel/limits.h"

namespace kerf::KERF_SET {

template <class T, class E, int kVectors>
class SmallLu {
 public:
  using R = Real<T>;
  using V = typename E::V;

  static R run(T* a, Index ld, Index order, T* copy, Index* pivots) {
    // Growth cannot then make an Inf, of which a multiplier of 0 would make a NaN.
    constexpr R kMost = std::numeric_limits<R>::max() * R(0x1p-48);
    // Within the object, each store to these would make the compiler read its other members again.
    alignas(kCacheLine) T columns[kSlots][kSlots];
    Index slots[kSlots];
    SmallLu lu(order, columns, slots);
    if (!(lu.load(a, ld, copy) < kMost)) return 0;
    for (Index j = 0; j < order; ++j) {
      pivots[j] = lu.eliminate(j);
      if (pivots[j] < 0) return 0;
    }
    return lu.store(a, ld);
  }

 private:
  static constexpr Index kSlots = Index{kVectors} * E::kSize, kLast = kSlots - E::kSize;

  KERF_INLINE SmallLu(Index order, T (*columns)[kSlots], Index* slots)
      : order_(order), columns_(columns), slots_(slots) {
    const Index repeated = kSlots - order;
    for (Index i = 0; i < order; ++i) slots_[i] = i < kLast ? i : i + repeated;
    V lanes{};
    KERF_UNROLL
    for (int lane = 0; lane < E::kSize * kParts<T>; ++lane) {
      const int element = lane / kParts<T>;
      lanes[lane] = static_cast<R>(element);
    }
    KERF_UNROLL
    for (int v = 0; v < kVectors; ++v) live_[v] = lanes + static_cast<R>(v * E::kSize);
    live_[kVectors - 1] = lanes < static_cast<R>(repeated) ? V{} - 1 : live_[kVectors - 1];
  }

  KERF_INLINE static R largest_lane(V sizes) {
    V known[1] = {sizes};
    R largest[1];
    sweep_in_halves<T, E>(
        {0, 0}, known, largest, [](auto...) {}, kLarger);
    return largest[0];
  }

  // Returns the largest magnitude.
  KERF_INLINE R load(const T* a, Index ld, T* copy) {
    V largest{};
    for (Index j = 0; j < order_; ++j, a += ld, copy += order_) {
      V own{};
      KERF_UNROLL
      for (int v = 0; v < kVectors; ++v) {
        const Index first = v + 1 < kVectors ? v * E::kSize : order_ - E::kSize;
        const V elements = E::get(a + first);
        E::put(copy + first, elements);
        E::put(columns_[j] + v * E::kSize, elements);
        const V sizes = in_register(absolute(elements));
        own = v == 0 ? sizes : kLarger(sizes, own);
      }
      largest = kLarger(own, largest);
    }
    return scale_ = largest_lane(largest);
  }

  // Returns the pivot's row, or -1 if that has no safe inverse or is NaN.
  KERF_INLINE Index eliminate(Index j) {
    T* const column = columns_[j];
    V own[kVectors], sizes{};
    KERF_UNROLL
    for (int v = 0; v < kVectors; ++v) {
      // A masked load or store would wait for the cache.
      own[v] = in_register(E::get(column + v * E::kSize));
      const V its = in_register(magnitudes<T>(live_[v] >= 0 ? own[v] : V{}));
      sizes = v == 0 ? its : kLarger(its, sizes);
    }
    const R largest = largest_lane(sizes);
    Index row = j;
    while (row + 1 < order_ && magnitude(column[slots_[row]]) < largest) ++row;
    const Index slot = slots_[row];
    exchange(slots_[j], slots_[row]);
    if (!(magnitude(column[slot]) >= 8 * std::numeric_limits<R>::min())) return -1;

    const T inverse = inverse_of(column[slot]);
    Multiplicand<T, V> multipliers[kVectors];
    KERF_UNROLL
    for (int v = 0; v < kVectors; ++v) {
      live_[v] = live_[v] == static_cast<R>(slot) ? V{} - 1 : live_[v];
      multipliers[v] = Multiplicand<T, V>(times(inverse, live_[v] >= 0 ? own[v] : V{}));
      E::put(column + v * E::kSize, in_register(live_[v] >= 0 ? multipliers[v].v : own[v]));
    }
    for (Index c = j + 1; c < order_; ++c) {
      const T u = columns_[c][slot];
      KERF_UNROLL
      for (int v = 0; v < kVectors; ++v) {
        T* const part = columns_[c] + v * E::kSize;
        E::put(part, multipliers[v].taken_from(E::get(part), u));
      }
    }
    return row;
  }

  KERF_INLINE R store(T* a, Index ld) const {
    // The rows that every such order has keep their slots in registers.
    constexpr Index kSure = min(kVectors == 1 ? kSlots : kLast, 8);
    Index first[kSure];
    KERF_UNROLL
    for (Index i = 0; i < kSure; ++i) first[i] = slots_[i];
    for (Index j = 0; j < order_; ++j, a += ld) {
      KERF_UNROLL
      for (Index i = 0; i < kSure; ++i) a[i] = columns_[j][first[i]];
#pragma GCC unroll 4
      for (Index i = kSure; i < (kVectors == 1 ? kSlots : order_); ++i)
        a[i] = columns_[j][slots_[i]];
    }
    return scale_;
  }

  Index order_;
  T (*columns_)[kSlots];
  Index* slots_;      // Where each row lies, in the order that the exchanges have given them.
  V live_[kVectors];  // In each lane its slot, or -1 once its row is done.
  R scale_ = 0;
};

template <class T, int kSize = kLanes<T>>
Real<T> small_lu(T* a, Index ld, Index order, T* copy, Index* pivots) {
  constexpr int kLeastSize = 4;
  constexpr int kLongest = kSize < kLanes<T> ? 2 : min(4, kLargestSmallLu / kSize);
  if (order < max(kSize, kLeastSize)) {
    if constexpr (kSize > kLeastSize) return small_lu<T, kSize / 2>(a, ld, order, copy, pivots);
    return 0;
  }
  static constexpr auto kKernels = table_by_size<kLongest>(
      []<int kVectors>() { return &SmallLu<T, Elements<T, kSize>, kVectors>::run; });
  const Index vectors = ceil_div(order, kSize);
  return vectors > kLongest ? 0 : kKernels.entries[vectors - 1](a, ld, order, copy, pivots);
}

}  // namespace kerf::KERF_SET
