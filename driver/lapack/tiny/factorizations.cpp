// LU, Cholesky, QR and the bidiagonal form of tiny matrices. A step is compiled for the rows that
// it has left, so the code for the largest size serves all the others.
#include "driver/lapack/singular.h"
#include "driver/lapack/tiny/tiny.h"

namespace kerf::tiny {
namespace {

// Calls found(row) for the first element of the largest magnitude. As in iamax, a NaN is chosen
// only if it comes first.
template <class T, int kRows, class Found>
KERF_INLINE void find_pivot(const T* column, Found found) {
  Real<T> sizes[kRows], largest = sizes[0] = magnitude(column[0]);
  KERF_UNROLL
  for (int i = 1; i < kRows; ++i) {
    sizes[i] = magnitude(column[i]);
    largest = sizes[i] > largest ? sizes[i] : largest;
  }
  if (!(sizes[0] < largest)) return;
  first_of<1, kRows>([&](int i) { return sizes[i] >= largest; }, found);
}

// For a pivot whose inverse is out of range.
template <class T>
[[gnu::cold, gnu::noinline]] void divide(Vector<T> x, T pivot) {
  for (Index i = 0; i < x.size && pivot != T(0); ++i) x[i] = x[i] / pivot;
}

// Eliminates `column` from so many columns to its right. Returns the row of its pivot.
template <class T, int kRows>
Index eliminate(T* column, Index ld, Index right) {
  Index row = 0;
  find_pivot<T, kRows>(column, [&](int found) { row = found; });
  const T pivot = column[row];
  column[row] = column[0];
  column[0] = pivot;
  T inverse = 1, multipliers[kRows];
  if (has_safe_inverse(pivot)) [[likely]] {
    inverse = inverse_of(pivot);
  } else {
    divide<T>({column + 1, kRows - 1}, pivot);
  }
  KERF_UNROLL
  for (int i = 1; i < kRows; ++i) column[i] = multipliers[i] = inverse * column[i];
  for (; right > 0; --right) {
    column += ld;
    const T u = column[row];
    column[row] = column[0];
    column[0] = u;
    KERF_UNROLL
    for (int i = 1; i < kRows; ++i) column[i] = column[i] - multipliers[i] * u;
  }
  return row;
}

// The same steps for a square that fits the registers. A stays as it is until it is known not to
// be singular, and so needs no copy.
template <class T, int kOrder>
Index lu_in_registers(const Context& context, const Matrix<T>& given, const Pivots& pivots) {
  T* const stored = given.data;
  const Index ld = given.ld;
  T a[kOrder][kOrder];
  int rows[kOrder];
  KERF_UNROLL
  for (int at = 0; at < kOrder * kOrder; ++at)
    a[at / kOrder][at % kOrder] = stored[at / kOrder * ld + at % kOrder];
  const auto step = [&]<int kStep>() __attribute__((always_inline)) {
    T* const l = a[kStep];
    rows[kStep] = kStep;
    find_pivot<T, kOrder - kStep>(
        l + kStep, [&](int below) __attribute__((always_inline)) {
          rows[kStep] += below;
          KERF_UNROLL
          for (T* column : a) exchange(column[kStep], column[kStep + below]);
        });
    if (!has_safe_inverse(l[kStep])) return false;
    KERF_UNROLL
    for (int i = kStep + 1; i < kOrder; ++i) {
      l[i] = inverse_of(l[kStep]) * l[i];
      KERF_UNROLL
      for (int j = kStep + 1; j < kOrder; ++j) a[j][i] = a[j][i] - l[i] * a[j][kStep];
    }
    return true;
  };
  if (!all_of<kOrder>(step) || may_be_singular(a))
    return lu_of_small_square(context, given, pivots);
  KERF_UNROLL
  for (int at = 0; at < kOrder * kOrder; ++at)
    stored[at / kOrder * ld + at % kOrder] = a[at / kOrder][at % kOrder];
  const Pivots found = pivots;
  KERF_UNROLL
  for (int j = 0; j < kOrder; ++j) found.set(j, rows[j]);
  return 0;
}

template <class T>
Index lu_in_place(T* first, Index ld, Index rows, Index columns, const Pivots& pivots) {
  Index info = 0;
  for (Index j = 0; j < min(rows, columns); ++j) {
    T* const diagonal = first + j * (ld + 1);
    const Index below =
        KERF_SIZED(eliminate, kMostRows<T>, rows - j)(diagonal, ld, columns - j - 1);
    pivots.set(j, j + below);
    if (*diagonal == T(0) && info == 0) info = j + 1;
    for (T* left = first + j; left != diagonal; left += ld) exchange(left[0], left[below]);
  }
  return info;
}

// Each column of C gets c -= tau * v * (adjoint(v) * c). v[0] stands for 1.
template <class T, int kRows>
void reflect_by(Strided<const T> vector, bool conjugated, T tau, const View<T>& c, Index columns) {
  T v[kRows];
  KERF_UNROLL
  for (int i = 1; i < kRows; ++i) v[i] = conjugate(vector[i], conjugated);
  const Index down = c.row_stride, across = c.column_stride;
  for (T* column = c.data; columns > 0; --columns, column += across) {
    T sums[2] = {column[0], 0};
    KERF_UNROLL
    for (int i = 1; i < kRows; ++i) {
      const T term = conjugate(v[i]) * column[i * down];
      sums[i % 2] = i == 1 ? term : sums[i % 2] + term;
    }
    const T w = tau * (kRows == 1 ? sums[0] : sums[0] + sums[1]);
    column[0] = column[0] - w;
    KERF_UNROLL
    for (int i = 1; i < kRows; ++i) column[i * down] = column[i * down] - v[i] * w;
  }
}

template <class T>
KERF_INLINE void reflect_by(Vector<const T> v, bool conjugated, T tau, const Matrix<T>& c) {
  if (tau != T(0) && c.columns != 0)
    KERF_SIZED(reflect_by, kMostRows<T>, v.size)(v.view(), conjugated, tau, c.view(), c.columns);
}

// Reflects A so that its first column is zero below the top, and leaves the reflector there.
template <class T>
KERF_INLINE Real<T> reduce_column(const Context& context, const Matrix<T>& a, T& tau) {
  const Vector<T> v = a.column(0);
  const Reflector<T> h = make_reflector(context, v[0], v.part({1, v.size}));
  v[0] = h.beta;
  tau = h.tau;
  reflect_by<T>(v, /*conjugated=*/false, conjugate(h.tau), a.columns_in({1, a.columns}));
  return h.beta;
}

}  // namespace

template <class T>
Index getrf(const Matrix<T>& a, const Pivots& pivots) {
  return lu_in_place(a.data, a.ld, a.rows, a.columns, pivots);
}

template <class T>
Index getrf_in_registers(const Context& context, const Matrix<T>& a, const Pivots& pivots) {
  return KERF_SIZED(lu_in_registers, kLargestLuInRegisters<T>, a.rows)(context, a, pivots);
}

// Row by row, each solved against the rows above it.
template <class T>
Index potrf(const Matrix<T>& a) {
  constexpr int kMost = kMostRows<T>;
  const View<T> stored = a.view();
  const Index order = a.rows;
  T l[kMost][kMost];
  Real<T> inverses[kMost];
  KERF_UNROLL
  for (int i = 0; i < kMost; ++i) {
    if (i == order) break;
    Real<T> pivot = real(stored(i, i));
    KERF_UNROLL
    for (int j = 0; j < i; ++j) {
      T x = stored(i, j);
      KERF_UNROLL
      for (int k = 0; k < j; ++k) x = x - l[i][k] * conjugate(l[j][k]);
      stored(i, j) = l[i][j] = x = inverses[j] * x;
      pivot -= real(x * conjugate(x));
    }
    if (!__builtin_isgreater(pivot, 0)) [[unlikely]] {
      stored(i, i) = pivot;
      return i + 1;
    }
    const Real<T> root = square_root(pivot);
    stored(i, i) = root;
    inverses[i] = 1 / root;
  }
  return 0;
}

template <class T>
void geqrf(const Context& context, const Matrix<T>& a, T* tau) {
  for (Index j = 0; j < min(a.rows, a.columns); ++j) reduce_column(context, a.split(j).a22, tau[j]);
}

// A row is reduced as a column of the transpose, whose reflector is the conjugate of LAPACK's.
template <class T>
void gebrd(const Context& context, const Matrix<T>& a, Real<T>* d, Real<T>* e, T* tauq, T* taup) {
  const bool is_tall = a.rows >= a.columns;
  const Matrix<T> tall = is_tall ? a : a.transposed();
  T *const down = is_tall ? tauq : taup, *const across = is_tall ? taup : tauq;
  for (Index j = 0; j < tall.columns; ++j) {
    const Matrix<T> rest = tall.split(j).a22;
    d[j] = reduce_column(context, rest, down[j]);
    across[j] = 0;
    if (rest.columns > 1)
      e[j] = reduce_column(context, rest.columns_in({1, rest.columns}).transposed(), across[j]);
    taup[j] = conjugate(taup[j]);
  }
}

template <class T>
void reflect(const Reflectors<T>& q, const Matrix<T>& c) {
  for (Index turn = 0; turn < q.count(); ++turn) {
    const Index j = q.in_turn(turn);
    reflect_by(q.v.column(j).part({j, c.rows}), q.v.conjugated,
               conjugate(q.tau_of(j), q.is_adjoint), c.rows_in({j, c.rows}));
  }
}

#define KERF_INSTANTIATE(T)                                                             \
  template Index getrf(const Matrix<T>&, const Pivots&);                                \
  template Index getrf_in_registers(const Context&, const Matrix<T>&, const Pivots&);   \
  template Index potrf(const Matrix<T>&);                                               \
  template void geqrf(const Context&, const Matrix<T>&, T*);                            \
  template void gebrd<T>(const Context&, const Matrix<T>&, Real<T>*, Real<T>*, T*, T*); \
  template void reflect(const Reflectors<T>&, const Matrix<T>&);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf::tiny
