// Vectors down a few columns of a matrix whose rows are contiguous.
#pragma once

#include "kernel/generic/simd/elements.h"

namespace kerf::KERF_SET {

template <class V, class T>
KERF_INLINE V get_pieces(const T* from, Index apart) {
  if constexpr (sizeof(V) == kPieceBytes) {
    return load<V>(from);
  } else {
    return join(get_pieces<Half<V>>(from, apart),
                get_pieces<Half<V>>(from + kBytes<Half<V>> / kPieceBytes * apart, apart));
  }
}

template <class V, class T>
KERF_INLINE void put_pieces(V v, T* to, Index apart) {
  if constexpr (sizeof(V) == kPieceBytes) {
    store(parts_of(to), v);
  } else {
    put_pieces<Half<V>>(low_half(v), to, apart);
    put_pieces<Half<V>>(high_half(v), to + kBytes<Half<V>> / kPieceBytes * apart, apart);
  }
}

// As transpose_pieces, for elements that may be complex.
template <class T, class V>
KERF_INLINE void transpose_elements(V (&v)[kPieceLanes<T>]) {
  if constexpr (!kIsComplex<T>) {
    transpose_pieces(v);
  } else if constexpr (kPieceLanes<T> == 2) {
    const V low = interleave<2, false>(v[0], v[1]), high = interleave<2, true>(v[0], v[1]);
    v[0] = low;
    v[1] = high;
  }
}

// There is one column, or as many as fill whole pieces.
template <class T, class V, std::size_t kColumns>
KERF_INLINE void get_transposed(const T* from, Index ld, V (&columns)[kColumns]) {
  constexpr int kPiece = kPieceLanes<T>;
  if constexpr (kColumns < kPiece) {
    columns[0] = gather_elements<V>(from, ld);
  } else {
    KERF_UNROLL
    for (std::size_t j = 0; j < kColumns; j += kPiece) {
      V square[kPiece];
      KERF_UNROLL
      for (int i = 0; i < kPiece; ++i) square[i] = get_pieces<V>(from + i * ld + j, kPiece * ld);
      transpose_elements<T>(square);
      KERF_UNROLL
      for (int i = 0; i < kPiece; ++i) columns[j + i] = square[i];
    }
  }
}

template <class T, class V, std::size_t kColumns>
KERF_INLINE void put_transposed(const V (&columns)[kColumns], T* to, Index ld) {
  constexpr int kPiece = kPieceLanes<T>;
  if constexpr (kColumns < kPiece) {
    T elements[kLanes<T>];
    Wide<T>::put(elements, columns[0]);
    for (int i = 0; i < kLanes<T>; ++i) to[i * ld] = elements[i];
  } else {
    KERF_UNROLL
    for (std::size_t j = 0; j < kColumns; j += kPiece) {
      V square[kPiece];
      KERF_UNROLL
      for (int i = 0; i < kPiece; ++i) square[i] = columns[j + i];
      transpose_elements<T>(square);
      KERF_UNROLL
      for (int i = 0; i < kPiece; ++i) put_pieces(square[i], to + i * ld + j, kPiece * ld);
    }
  }
}

}  // namespace kerf::KERF_SET
