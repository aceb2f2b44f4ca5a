// Ways to hold a few rows of one column in vectors.
//
// Nothing is masked or padded. Where the rows do not fill the vectors, the last load overlaps the
// one before it, so that spare lanes repeat real ones: they touch no other memory, raise no other
// floating-point flag, and store the same value twice. An update must load all before it stores.
#pragma once

#include "kernel/generic/simd/simd.h"

namespace kerf::KERF_SET {

// From (kCount - 1) * lanes + 1 to kCount * lanes rows, and at least one whole vector.
template <class T, int kCount, int kLanesEach = kLanes<T>>
class WholeVectors {
 public:
  using V = Simd<T, kLanesEach>;
  static constexpr int kVectors = kCount, kWidth = kLanesEach;

  KERF_INLINE explicit WholeVectors(Index rows) : last_(kCount == 1 ? 0 : rows - kWidth) {}
  KERF_INLINE Index row(int vector, int lane = 0) const {
    return (vector == kCount - 1 ? last_ : Index{vector} * kWidth) + lane;
  }
  KERF_INLINE V get(const T* column, int vector) const { return load<V>(column + row(vector)); }
  KERF_INLINE void put(T* column, int vector, V v) const { store(column + row(vector), v); }

 private:
  Index last_;
};

// From kCount / 2 to kCount rows, as the two halves of one vector.
template <class T, int kCount>
class TwoHalves {
 public:
  using V = Simd<T, kCount>;
  static constexpr int kVectors = 1, kWidth = kCount;

  KERF_INLINE explicit TwoHalves(Index rows) : second_(rows - kCount / 2) {}
  KERF_INLINE Index row(int /*vector*/, int lane) const {
    return lane < kCount / 2 ? lane : second_ + lane - kCount / 2;
  }

  KERF_INLINE V get(const T* column, int /*vector*/) const {
    if constexpr (sizeof(V) == kPieceBytes) {
      return __builtin_bit_cast(V, Pair{load<double>(column), load<double>(column + second_)});
    } else {
      return join(load<Half<V>>(column), load<Half<V>>(column + second_));
    }
  }

  KERF_INLINE void put(T* column, int /*vector*/, V v) const {
    if constexpr (sizeof(V) == kPieceBytes) {
      const auto pair = __builtin_bit_cast(Pair, v);
      store(column, pair[0]);
      store(column + second_, pair[1]);
    } else {
      store(column, low_half(v));
      store(column + second_, high_half(v));
    }
  }

 private:
  using Pair = Simd<double, 2>;  // Any two halves of 8 bytes.
  Index second_;
};

template <class T, int kRows>
constexpr auto choose_rows() {
  if constexpr (kRows == 1) {
    return std::type_identity<WholeVectors<T, 1, 1>>();
  } else if constexpr (kRows >= kLanes<T>) {
    return std::type_identity<WholeVectors<T, ceil_div(kRows, kLanes<T>)>>();
  } else {
    constexpr int kPiece = kPieceLanes<T>;
    constexpr int kWidth = kRows <= kPiece ? kPiece : kRows <= 2 * kPiece ? 2 * kPiece : 4 * kPiece;
    return std::type_identity<
        std::conditional_t<kRows == kWidth, WholeVectors<T, 1, kWidth>, TwoHalves<T, kWidth>>>();
  }
}

// The narrowest way to hold kRows rows.
template <class T, int kRows>
using RowsFor = typename decltype(choose_rows<T, kRows>())::type;

// A size cut into whole tiles and up to two last ones. A narrow tile has too few sums to keep the
// multiply-add pipes busy, so a short remainder and the last whole tile become two of medium size.
struct Cut {
  Index whole, second_last = 0, last;

  KERF_INLINE Cut(Index size, Index tile) : whole(size / tile), last(size % tile) {
    if (whole == 0 || last == 0 || last == tile - 1) return;
    --whole;
    second_last = (tile + last) / 2;
    last += tile - second_last;
  }
};

}  // namespace kerf::KERF_SET
