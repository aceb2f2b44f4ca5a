// Packing that lets a real kernel multiply complex matrices (Van Zee's "1m" method). With C read as
// real rows (re, im, re, ...), a * b = a * re(b) + (i a) * im(b): two real steps of k.
#pragma once

#include "kernel/generic/elements.h"
#include "kernel/generic/pack.h"

namespace kerf::KERF_SET {

// Elements that lie `stride` apart.
template <class V, class T>
KERF_INLINE V gather_elements(const T* from, Index stride) {
  if constexpr (sizeof(V) > kPieceBytes) {
    constexpr Index kHalf = sizeof(V) / sizeof(T) / 2;
    return join(gather_elements<Half<V>>(from, stride),
                gather_elements<Half<V>>(from + kHalf * stride, stride));
  } else if constexpr (sizeof(T) == kPieceBytes) {
    return load<V>(from);
  } else {
    return __builtin_bit_cast(V,
                              Vector<double, 2>{load<double>(from), load<double>(from + stride)});
  }
}

template <class E, bool kPlain, class R>
KERF_INLINE void expand_rows(const Complex<R>* from, Index row_stride, Index column_stride,
                             Index columns, const Expansion<R>& how, R* to, Index ld) {
  using V = typename E::V;
  const V conjugation = alternate<V>(R(0.0), R(how.conjugate ? -0.0 : 0.0)),
          turn = quarter_turn<V>(how.conjugate_b);
  const Complex<R> alpha = how.alpha;
  for (Index j = 0; j < columns; ++j, from += column_stride, to += 2 * ld) {
    V v = flip_signs(
        E::kSize == 1 || row_stride == 1 ? E::get(from) : gather_elements<V>(from, row_stride),
        conjugation);
    if constexpr (!kPlain) v = times(alpha, v);
    E::put(reinterpret_cast<Complex<R>*>(to), v);
    E::put(reinterpret_cast<Complex<R>*>(to + ld), flip_signs(swap_parts(v), turn));
  }
}

template <class R>
void expand(const View<const Complex<R>>& from, Index rows, Index columns, const Expansion<R>& how,
            R* to, Index ld) {
  using T = Complex<R>;
  const auto cover = [&]<class E>(E) {
    for (Index next = 0; next < rows; next += E::kSize) {
      const Index i = min(next, rows - E::kSize);
      if (how.alpha == T(1)) {
        expand_rows<E, true>(from.at(i, 0), from.row_stride, from.column_stride, columns, how,
                             to + 2 * i, ld);
      } else {
        expand_rows<E, false>(from.at(i, 0), from.row_stride, from.column_stride, columns, how,
                              to + 2 * i, ld);
      }
    }
  };
  rows >= kLanes<T> ? cover(Wide<T>()) : cover(Single<T>());
}

template <class R>
void split(const View<const Complex<R>>& from, Index rows, Index columns, bool conjugated, R* to,
           Index ld) {
  constexpr Index kPiece = kPieceLanes<R>;
  using V = Vector<R, kPiece>;
  if (rows < kPiece) {
    for (Index j = 0; j < columns; ++j, to += 2 * ld) {
      for (Index i = 0; i < rows; ++i) {
        to[i] = from(i, j).re;
        to[ld + i] = conjugate(from(i, j), conjugated).im;
      }
    }
    return;
  }
  const V sign = broadcast<V>(R(conjugated ? -0.0 : 0.0));
  const Index stride = from.row_stride;
  for (Index j = 0; j < columns; ++j, to += 2 * ld) {
    const Complex<R>* column = from.at(0, j);
    for (Index next = 0; next < rows; next += kPiece) {
      const Index i = min(next, rows - kPiece);
      const V low = gather_elements<V>(column + i * stride, stride);
      const V high = gather_elements<V>(column + (i + kPiece / 2) * stride, stride);
      store(to + i, shuffle<[](int lane) { return 2 * lane; }>(low, high));
      store(to + ld + i,
            flip_signs(shuffle<[](int lane) { return 2 * lane + 1; }>(low, high), sign));
    }
  }
}

}  // namespace kerf::KERF_SET
