// Loads and stores a vector of points, in whichever layout they lie.
#pragma once

#include "kernel/generic/simd/transposed.h"

namespace kerf::KERF_SET {

// Lane i of the result is lane kSource(i) of all these vectors, taken as one.
template <auto kSource, std::size_t kUsed, class V, std::size_t kCount>
KERF_INLINE V shuffle_many(const V (&v)[kCount]) {
  if constexpr (kUsed == 1) {
    return v[0];
  } else {
    constexpr auto kStep = [](int lane) {
      const int vector = kSource(lane) / kLanesOf<V>, within = kSource(lane) % kLanesOf<V>;
      return vector == kUsed - 1 ? kLanesOf<V> + within : kUsed == 2 ? within : lane;
    };
    return shuffle<kStep>(shuffle_many<kSource, kUsed - 1>(v), v[kUsed - 1]);
  }
}

// Takes the elements of these vectors as a dense matrix with rows of kWidth, and transposes it.
template <class T, int kWidth, class V, std::size_t kCount>
KERF_INLINE void transpose_dense(V (&v)[kCount]) {
  if constexpr (kCount == 4) {
    // Two rounds of pairs take fewer shuffles.
    constexpr bool kSplits = kWidth == 4;
    const auto pair = [&](int first, int second) __attribute__((always_inline)) {
      V both[] = {v[first], v[second]};
      transpose_dense<T, kSplits ? 2 : kLanes<T>>(both);
      v[first] = both[0];
      v[second] = both[1];
    };
    pair(0, kSplits ? 1 : 2);
    pair(kSplits ? 2 : 1, 3);
    pair(0, kSplits ? 2 : 1);
    pair(kSplits ? 1 : 2, 3);
  } else {
    const auto vector = [&]<int kWhich>() __attribute__((always_inline)) {
      constexpr auto kSource = [](int lane) {
        constexpr int kHeight = kCount * kLanes<T> / kWidth;
        const int element = kWhich * kLanes<T> + lane / kParts<T>;
        return (element % kHeight * kWidth + element / kHeight) * kParts<T> + lane % kParts<T>;
      };
      return shuffle_many<kSource, kCount>(v);
    };
    [&]<int... kWhich>(std::integer_sequence<int, kWhich...>) __attribute__((always_inline)) {
      const V transposed[] = {vector.template operator()<kWhich>()...};
      ((v[kWhich] = transposed[kWhich]), ...);
    }
    (std::make_integer_sequence<int, kCount>());
  }
}

// Where one instruction takes any lanes of two vectors, short rows with no gaps between them are
// quicker to part from whole vectors than from pieces.
template <class T, std::size_t kColumns>
constexpr bool kPartsWholeVectors = kVectorBytes == 64 && kColumns >= 2 &&
                                    kColumns <= (sizeof(T) == 4 ? 5 : 4);

// As get_transposed and put_transposed, for rows that may well have no gaps.
template <class T, class V, std::size_t kColumns>
KERF_INLINE void get_rows(const T* from, Index ld, V (&columns)[kColumns]) {
  if constexpr (kPartsWholeVectors<T, kColumns>) {
    if (ld == kColumns) {
      KERF_UNROLL
      for (std::size_t i = 0; i < kColumns; ++i)
        columns[i] = in_register(Wide<T>::get(from + i * kLanes<T>));
      return transpose_dense<T, kColumns>(columns);
    }
  }
  get_transposed(from, ld, columns);
}

template <class T, class V, std::size_t kColumns>
KERF_INLINE void put_rows(const V (&columns)[kColumns], T* to, Index ld) {
  if constexpr (kPartsWholeVectors<T, kColumns>) {
    if (ld == kColumns) {
      V rows[kColumns];
      KERF_UNROLL
      for (std::size_t i = 0; i < kColumns; ++i) rows[i] = columns[i];
      transpose_dense<T, kLanes<T>>(rows);
      KERF_UNROLL
      for (std::size_t i = 0; i < kColumns; ++i) Wide<T>::put(to + i * kLanes<T>, rows[i]);
      return;
    }
  }
  put_transposed(columns, to, ld);
}

// The first vector of rows, from a matrix with contiguous columns or contiguous rows.
template <class T, class V, std::size_t kColumns>
KERF_INLINE void get_points(View<const T> x, V (&columns)[kColumns]) {
  if (x.row_stride != 1) return get_rows(x.data, x.row_stride, columns);
  KERF_UNROLL
  for (V& column : columns) {
    column = Wide<T>::get(x.data);
    x.data += x.column_stride;
  }
}

template <class T, class V, std::size_t kColumns>
KERF_INLINE void put_points(const V (&columns)[kColumns], View<T> x) {
  if (x.row_stride != 1) return put_transposed(columns, x.data, x.row_stride);
  KERF_UNROLL
  for (const V& column : columns) {
    Wide<T>::put(x.data, column);
    x.data += x.column_stride;
  }
}

}  // namespace kerf::KERF_SET
