// Packing that lets a real kernel multiply complex matrices (Van Zee's "1m" method). With C read as
// real rows (re, im, re, ...), a * b = a * re(b) + (i a) * im(b): two real steps of k.
#pragma once

#include "kernel/generic/gemm/pack.h"
#include "kernel/generic/simd/elements.h"

namespace kerf::KERF_SET {

template <class R>
void copy_complex(const View<const Complex<R>>& from, Index rows, Index columns, Complex<R>* to,
                  Index ld) {
  if constexpr (sizeof(Complex<R>) == sizeof(double)) {
    // A copy only moves bytes, so a double can stand in for two floats.
    copy<double>({reinterpret_cast<const double*>(from.data), from.row_stride, from.column_stride},
                 rows, columns, reinterpret_cast<double*>(to), ld);
  } else if (from.row_stride == 1) {
    copy<R>({parts_of(from.data), 1, 2 * from.column_stride}, 2 * rows, columns, parts_of(to),
            2 * ld);
  } else if (!copied_as_points(from, rows, columns, to, ld)) {
    const View<const Complex<R>> source = from.from(0, 0);
    for (Index j = 0; j < columns; ++j)
      for (Index i = 0; i < rows; ++i)
        Single<Complex<R>>::put(to + i + j * ld, Single<Complex<R>>::get(source.at(i, j)));
  }
}

// The rows must fill at least one vector of type E::V.
template <class E, bool kContiguous, bool kScaled, class R>
void expand_as(const View<const Complex<R>>& source, Index rows, Index columns,
               const Expansion<R>& how, R* to, Index ld) {
  using V = typename E::V;
  const V conjugation = alternate<V>(R(0.0), R(how.conjugate ? -0.0 : 0.0)),
          turn = quarter_turn<V>(how.conjugate_b);
  const Complex<R> alpha = how.alpha;
  const Complex<R>* from = source.data;
  const Index row_stride = kContiguous ? 1 : source.row_stride,
              column_stride = source.column_stride;
  const auto step = [&](Index i) __attribute__((always_inline)) {
    V v = flip_signs(kContiguous || E::kSize == 1
                         ? E::get(from + i * row_stride)
                         : gather_elements<V>(from + i * row_stride, row_stride),
                     conjugation);
    if constexpr (kScaled) v = times(alpha, v);
    E::put(reinterpret_cast<Complex<R>*>(to) + i, v);
    E::put(reinterpret_cast<Complex<R>*>(to + ld) + i, flip_signs(swap_parts(v), turn));
  };
  for (Index j = 0; j < columns; ++j, from += column_stride, to += 2 * ld) {
    __builtin_prefetch(
        from + (kContiguous ? 2 * rows : (rows + (j & 3)) * row_stride));  // The next panels.
    for (Index i = 0; i < rows - E::kSize; i += E::kSize) step(i);
    step(rows - E::kSize);
  }
}

template <class R>
void expand(const View<const Complex<R>>& from, Index rows, Index columns, const Expansion<R>& how,
            R* to, Index ld) {
  using T = Complex<R>;
  const auto as = [&]<class E, bool kContiguous>() {
    return how.alpha == T(1) ? expand_as<E, kContiguous, false, R>
                             : expand_as<E, kContiguous, true, R>;
  };
  (rows < kLanes<T> ? as.template operator()<Single<T>, false>()
   : from.row_stride == 1
       ? as.template operator()<Wide<T>, true>()
       : as.template operator()<Wide<T>, false>())(from, rows, columns, how, to, ld);
}

template <class R>
void split(const View<const Complex<R>>& from, Index rows, Index columns, bool conjugated,
           const SplitParts<R>& parts) {
  R* to = parts.re;
  const Index ld = parts.ld, to_im = parts.im - parts.re;
  constexpr Index kPiece = kPieceLanes<R>;
  using V = Simd<R, kPiece>;
  if (rows < kPiece) {
    for (Index j = 0; j < columns; ++j, to += ld) {
      for (Index i = 0; i < rows; ++i) {
        to[i] = from(i, j).re;
        to[to_im + i] = conjugate(from(i, j), conjugated).im;
      }
    }
    return;
  }
  const V sign = broadcast<V>(R(conjugated ? -0.0 : 0.0));
  const Index stride = from.row_stride, column_stride = from.column_stride;
  const auto run = [&, first = from.data ](auto get) __attribute__((always_inline)) {
    const Complex<R>* column = first;
    const auto step = [&](Index i) __attribute__((always_inline)) {
      const V low = get(column + i * stride), high = get(column + (i + kPiece / 2) * stride);
      store(to + i, shuffle<[](int lane) { return 2 * lane; }>(low, high));
      store(to + to_im + i,
            flip_signs(shuffle<[](int lane) { return 2 * lane + 1; }>(low, high), sign));
    };
    for (Index j = 0; j < columns; ++j, column += column_stride, to += ld) {
      __builtin_prefetch(column + 3 * rows * stride);
      for (Index i = 0; i < rows - kPiece; i += kPiece) step(i);
      step(rows - kPiece);
    }
  };
  if (stride == 1) return run([](const Complex<R>* at) { return load<V>(at); });
  run([stride](const Complex<R>* at) { return gather_elements<V>(at, stride); });
}

}  // namespace kerf::KERF_SET
