// Vectors down a few columns of a matrix whose rows are contiguous. Rows are loaded as pieces, and
// parted in registers. Where they do not fill whole pieces, the last overlaps the one before it, so
// nothing between the rows is touched.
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

// Rows of two or three floats are shorter than a piece. Two columns are held as pairs: the first two
// rows of each piece in one vector, and the other two in another.
template <class V>
KERF_INLINE V get_pairs(const float* from, Index ld) {
  if constexpr (sizeof(V) == kPieceBytes) {
    return __builtin_bit_cast(V, Simd<double, 2>{load<double>(from), load<double>(from + ld)});
  } else {
    return join(get_pairs<Half<V>>(from, ld), get_pairs<Half<V>>(from + kLanesOf<V> / 2 * ld, ld));
  }
}

template <class V>
KERF_INLINE void put_pairs(V v, float* to, Index ld) {
  if constexpr (sizeof(V) == kPieceBytes) {
    const auto pairs = __builtin_bit_cast(Simd<double, 2>, v);
    store(to, pairs[0]);
    store(to + ld, pairs[1]);
  } else {
    put_pairs<Half<V>>(low_half(v), to, ld);
    put_pairs<Half<V>>(high_half(v), to + kLanesOf<V> / 2 * ld, ld);
  }
}

template <int kColumn, class V>
KERF_INLINE V column_of_pairs(V first, V second) {
  constexpr auto kSource = [](int lane) {
    return lane / 4 * 4 + lane % 2 * 2 + kColumn + lane / 2 % 2 * kLanesOf<V>;
  };
  return shuffle<kSource>(first, second);
}

// Four dense rows of three are three pieces, in which a column's elements all have different lanes.
// So blends and one permutation part them. Lane i of the result comes from vector kWhich(i).
template <auto kWhich, class V>
KERF_INLINE V blend(const V (&v)[3]) {
  constexpr auto kSecond = [](int lane) { return lane + (kWhich(lane % 4) == 1) * kLanesOf<V>; };
  constexpr auto kThird = [](int lane) { return lane + (kWhich(lane % 4) == 2) * kLanesOf<V>; };
  return shuffle<kThird>(shuffle<kSecond>(v[0], v[1]), v[2]);
}

// Between the lanes that a column has in those pieces, and the order of its rows. It undoes itself.
template <int kColumn, class V>
KERF_INLINE V permute_column(V v) {
  return shuffle<[](int lane) { return lane / 4 * 4 + (3 * lane + kColumn) % 4; }>(v, v);
}

template <int kColumn, class V>
KERF_INLINE V column_of_triples(const V (&pieces)[3]) {
  return permute_column<kColumn>(
      blend<[](int lane) { return (kColumn + 3 - lane % 3) % 3; }>(pieces));
}

template <int kPiece, class V>
KERF_INLINE V piece_of_triples(const V (&permuted)[3]) {
  return blend<[](int lane) { return (kPiece + lane) % 3; }>(permuted);
}

template <class V, std::size_t kColumns>
KERF_INLINE void get_short_rows(const float* from, Index ld, V (&columns)[kColumns]) {
  if (ld == kColumns) {
    V pieces[kColumns];
    KERF_UNROLL
    for (std::size_t i = 0; i < kColumns; ++i)
      pieces[i] = get_pieces<V>(from + 4 * i, 4 * kColumns);
    if constexpr (kColumns == 2) {
      columns[0] = column_of_pairs<0>(pieces[0], pieces[1]);
      columns[1] = column_of_pairs<1>(pieces[0], pieces[1]);
    } else {
      columns[0] = column_of_triples<0>(pieces);
      columns[1] = column_of_triples<1>(pieces);
      columns[2] = column_of_triples<2>(pieces);
    }
    return;
  }
  const V first = get_pairs<V>(from, ld), second = get_pairs<V>(from + 2 * ld, ld);
  columns[0] = column_of_pairs<0>(first, second);
  columns[1] = column_of_pairs<1>(first, second);
  if constexpr (kColumns == 3) columns[2] = gather_elements<V>(from + 2, ld);
}

template <class T, class V>
KERF_INLINE void scatter_elements(V v, T* to, Index stride) {
  T elements[kLanes<T>];
  Wide<T>::put(elements, v);
  for (int i = 0; i < kLanes<T>; ++i) to[i * stride] = elements[i];
}

template <class V, std::size_t kColumns>
KERF_INLINE void put_short_rows(const V (&columns)[kColumns], float* to, Index ld) {
  if constexpr (kColumns == 3) {
    if (ld == 3) {
      const V permuted[] = {permute_column<0>(columns[0]), permute_column<1>(columns[1]),
                            permute_column<2>(columns[2])};
      put_pieces(piece_of_triples<0>(permuted), to, 12);
      put_pieces(piece_of_triples<1>(permuted), to + 4, 12);
      return put_pieces(piece_of_triples<2>(permuted), to + 8, 12);
    }
    scatter_elements(columns[2], to + 2, ld);
  }
  const V first = interleave<1, false>(columns[0], columns[1]),
          second = interleave<1, true>(columns[0], columns[1]);
  if (kColumns == 2 && ld == 2) {
    put_pieces(first, to, 8);
    return put_pieces(second, to + 4, 8);
  }
  put_pairs(first, to, ld);
  put_pairs(second, to + 2 * ld, ld);
}

template <class T, class V, std::size_t kColumns>
KERF_INLINE void get_transposed(const T* from, Index ld, V (&columns)[kColumns]) {
  constexpr int kPiece = kPieceLanes<T>;
  if constexpr (kColumns == 1) {
    columns[0] = gather_elements<V>(from, ld);
  } else if constexpr (kColumns < kPiece) {
    get_short_rows(from, ld, columns);
  } else {
    KERF_UNROLL
    for (std::size_t next = 0; next < kColumns; next += kPiece) {
      const Index j = min(next, kColumns - kPiece);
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
  if constexpr (kColumns == 1 && kPiece > 1) {
    scatter_elements(columns[0], to, ld);
  } else if constexpr (kColumns < kPiece) {
    put_short_rows(columns, to, ld);
  } else {
    KERF_UNROLL
    for (std::size_t next = 0; next < kColumns; next += kPiece) {
      const Index j = min(next, kColumns - kPiece);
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
