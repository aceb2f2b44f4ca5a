// Level 2 on thin bands, whose columns are too short for vectors. These run along the diagonals.
#pragma once

#include "kernel/generic/vector/level1.h"

namespace kerf::KERF_SET {

// Up to so many diagonals, gathering them is faster than taking the columns in groups. A symmetric
// band gathers each one twice, and a solve takes them element by element.
template <class T>
KERF_INLINE constexpr Index most_diagonals(bool transposed) {
  if (kHasMasks) return sizeof(T) > sizeof(float) ? 12 : 16;
  return transposed ? max(kLanes<T> - 1, 5) : 10;
}
constexpr Index kMostDiagonalsUsedTwice = 9, kMostDiagonalsInASolve = kHasMasks ? 8 : 14;

// A short band has too few whole diagonals, and a rectangle must round the same whatever x's
// stride.
template <class T>
KERF_INLINE bool is_thin(const Banded<const T>& a, Index most) {
  const Index diagonals = a.below + a.above + 1;
  return diagonals <= most && a.growth == 0 && min(a.m, a.n) >= diagonals + 8;
}

// A band, or its transpose. Diagonal d holds the elements (i, i + d).
template <class T>
struct Diagonals {
  View<const T> view;
  Index rows, columns;
  Range stored;
  bool conjugated;

  KERF_INLINE Diagonals(const Banded<const T>& a, bool transposed, bool conjugate_all)
      : view{a.data, transposed ? a.ld : 1, transposed ? 1 : a.ld},
        rows(transposed ? a.n : a.m),
        columns(transposed ? a.m : a.n),
        stored{transposed ? -a.above : -a.below, (transposed ? a.below : a.above) + 1},
        conjugated(conjugate_all) {}

  KERF_INLINE void drop_main_diagonal() { stored.begin == 0 ? ++stored.begin : --stored.end; }
};

// Rows are taken in chunks, whose part of the band stays in L1 from one diagonal to the next.
template <class T>
constexpr Index kChunkRows = 1024 / kBytes<T>;

// sums += A * x, in these rows. sums[0] is for the first of them.
template <class T>
[[gnu::noinline]] void add_diagonals(const Diagonals<T>& a, Range rows, const T* x, T* sums) {
  const Index stride = a.view.row_stride + a.view.column_stride;
  [[maybe_unused]] const bool conjugated = a.conjugated;
  for (Index d = a.stored.begin; d < a.stored.end; ++d) {
    const Index first = max(rows.begin, -d), count = min(rows.end, a.columns - d) - first;
    const Strided<const T> diagonal{a.view.at(first, first + d), stride};
    const T* along = x + first + d;
    T* to = sums + first - rows.begin;
    const auto step = [=]<class E>(E, Index i) __attribute__((always_inline)) {
      using V = typename E::V;
      const V elements = elements_at<E>(diagonal, i), v = E::get(along + i);
      if constexpr (kIsComplex<T>) {
        const V re = shuffle<[](int lane) { return lane & ~1; }>(elements, elements);
        const V im = shuffle<[](int lane) { return lane | 1; }>(elements, elements);
        const V turned = flip_signs(swap_parts(v), quarter_turn<V>(conjugated));
        E::put(to + i, multiply_add(im, turned, multiply_add(re, v, E::get(to + i))));
      } else {
        E::put(to + i, multiply_add(elements, v, E::get(to + i)));
      }
    };
    Index i = 0;
    for (; i + Gathered<T>::kSize <= count; i += Gathered<T>::kSize) step(Gathered<T>(), i);
    for (; i < count; ++i) step(Single<T>(), i);
  }
}

// Calls work(rows, sums) for each chunk of the rows, with sums of zero.
template <class T, class Work>
KERF_INLINE void for_each_chunk(Index rows, bool backwards, Work work) {
  alignas(kCacheLine) T sums[kChunkRows<T>];
  const Index chunks = ceil_div(rows, kChunkRows<T>);
  for (Index turn = 0; turn < chunks; ++turn) {
    const Index first = (backwards ? chunks - 1 - turn : turn) * kChunkRows<T>;
    KERF_UNROLL
    for (Index i = 0; i < kChunkRows<T>; i += kLanes<T>)
      Wide<T>::put(sums + i, typename Wide<T>::V{});
    work(Range{first, min(first + kChunkRows<T>, rows)}, sums);
  }
}

// y = alpha * sums + beta * y
template <class T>
[[gnu::noinline]] void merge_chunk(Index n, T alpha, const T* sums, T beta, Strided<T> y) {
  if (y.stride == 1 && imaginary(alpha) == 0 && imaginary(beta) == 0)
    return axpby<Real<T>, Pointer>(n * kParts<T>, real(alpha), parts_of(sums), real(beta),
                                   parts_of(y.data));
  for (Index i = 0; i < n; ++i)
    y[i] = beta == T(0) ? scaled(alpha, sums[i]) : scaled(beta, y[i]) + scaled(alpha, sums[i]);
}

// y = alpha * A * x + beta * y
template <class T>
[[gnu::noinline]] void thin_gemv(const Diagonals<T>& a, T alpha, const T* x, T beta, Strided<T> y) {
  for_each_chunk<T>(a.rows, false, [&](Range rows, T* sums) {
    add_diagonals(a, rows, x, sums);
    merge_chunk(rows.size(), alpha, sums, beta, y.from(rows.begin));
  });
}

// For a block on the diagonal.
template <class T>
[[gnu::noinline]] void thin_symv(const Banded<const T>& a, const SymvVectors<T>& p) {
  Diagonals<T> stored(a, false, p.conjugated), mirrored(a, true, !p.conjugated);
  mirrored.drop_main_diagonal();
  if constexpr (kIsComplex<T>) stored.drop_main_diagonal();
  for_each_chunk<T>(a.n, false, [&](Range rows, T* sums) {
    for (Index i = rows.begin; kIsComplex<T> && i < rows.end; ++i)
      sums[i - rows.begin] = real(stored.view(i, i)) * p.x_rows[i];
    add_diagonals(stored, rows, p.x_rows, sums);
    add_diagonals(mirrored, rows, p.x_rows, sums);
    merge_chunk<T>(rows.size(), p.alpha, sums, 1, {p.y_rows + rows.begin, 1});
  });
}

// A chunk of x is overwritten only when no later one needs it.
template <class T>
[[gnu::noinline]] void thin_trmv(const Banded<const T>& a, TriangularForm form, T* x) {
  Diagonals<T> band(a, form.transposed, form.conjugated);
  if (form.unit) band.drop_main_diagonal();
  for_each_chunk<T>(a.n, form.lower != form.transposed, [&](Range rows, T* sums) {
    add_diagonals(band, rows, x, sums);
    merge_chunk<T>(rows.size(), 1, sums, form.unit ? 1 : 0, {x + rows.begin, 1});
  });
}

// Each element waits for the one before it, which therefore stays in a register and comes last.
template <class T>
[[gnu::noinline]] void thin_trsv(const Banded<const T>& a, TriangularForm form, T* x) {
  const View<const T> view = Diagonals<T>(a, form.transposed, false).view;
  const Index band = a.below + a.above, n = a.n, step = form.lower != form.transposed ? 1 : -1;
  const Index across = step * view.column_stride, down = step * view.row_stride + across;
  const T* pivot = step > 0 ? view.data : view.at(n - 1, n - 1);
  x += step > 0 ? 0 : n - 1;
  constexpr Index kLongestChain = 6;  // More terms go in two, each of which waits only for itself.
  T last = 0;
  for (Index done = 0; done < n; ++done, x += step, pivot += down) {
    T own = *x;
    const Index reach = min(band, done);
    const auto take = [&](T sum, Index back) __attribute__((always_inline)) {
      return minus_product(sum, conjugate(pivot[-back * across], form.conjugated), x[-back * step]);
    };
    Index back = reach;
    if (back > kLongestChain) {
      T other = -T(0);
      for (; back > 3; back -= 2) {
        other = take(other, back);
        own = take(own, back - 1);
      }
      own = own + other;
    }
    for (; back > 1; --back) own = take(own, back);
    if (reach > 0) own = minus_product(own, conjugate(pivot[-across], form.conjugated), last);
    // As in the reference, a zero stays zero here even over a zero pivot.
    if (!form.unit && (form.transposed || own != T(0)))
      own = own / conjugate(*pivot, form.conjugated);
    *x = last = own;
  }
}

}  // namespace kerf::KERF_SET
