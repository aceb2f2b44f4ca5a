// Solves and inverses from the factors of tiny matrices.
#include "driver/lapack/tiny/tiny.h"

namespace kerf::tiny {
namespace {

template <class T>
[[gnu::noinline]] T invert_complex(T x) {
  return has_safe_inverse(x) ? inverse_of(x) : T(1) / x;
}

template <class T>
KERF_INLINE T invert(T x) {
  return kIsComplex<T> ? invert_complex(x) : T(1) / x;
}

// Where each line of the matrix is after the exchanges, if the lines are `stride` apart.
template <int kOrder>
KERF_INLINE void follow(const Pivots& pivots, Index stride, Index (&offsets)[kOrder]) {
  KERF_UNROLL
  for (int i = 0; i < kOrder; ++i) offsets[i] = i * stride;
  all_of<kOrder>([&]<int kRow>() __attribute__((always_inline)) {
    const Index other = pivots[kRow];
    if (other != kRow)
      first_of<0, kOrder>(
          [=](int i) { return i == other; },
          [&](int i) __attribute__((always_inline)) { exchange(offsets[kRow], offsets[i]); });
    return true;
  });
}

// One real column is divided, as in the reference. Otherwise the pivots' inverses are quicker, and
// if one is out of range, it gives up.
template <class T, int kOrder>
bool solve(const T* lu, Index ld, const Pivots& pivots, T* b, Index ldb, Index columns) {
  Index rows[kOrder];
  follow(pivots, 1, rows);
  const bool divides = !kIsComplex<T> && columns == 1;
  T inverses[kOrder] = {};
  if (!divides) {
    KERF_UNROLL
    for (int i = 0; i < kOrder; ++i) {
      if (!has_safe_inverse(lu[i * (ld + 1)])) return false;
      inverses[i] = invert(lu[i * (ld + 1)]);
    }
  }
  do {
    asm("" : "+r"(lu));  // Or the compiler would work out every address beforehand, and spill them.
    T x[kOrder];
    KERF_UNROLL
    for (int i = 0; i < kOrder; ++i) {
      x[i] = b[rows[i]];
      KERF_UNROLL
      for (int j = 0; j < i; ++j) x[i] = x[i] - lu[j * ld + i] * x[j];
    }
    KERF_UNROLL
    for (int i = kOrder - 1; i >= 0; --i) {
      KERF_UNROLL
      for (int j = kOrder - 1; j > i; --j) x[i] = x[i] - lu[j * ld + i] * x[j];
      x[i] = divides ? x[i] / lu[i * (ld + 1)] : x[i] * inverses[i];
    }
    KERF_UNROLL
    for (int i = 0; i < kOrder; ++i) b[i] = x[i];
    b += ldb;
  } while (--columns > 0);
  return true;
}

// Row by row, solves X * U = I and then Y * L = X. Y's columns are exchanged as they are stored.
template <class T, int kOrder>
void invert_factors(T* lu, Index ld, const Pivots& pivots) {
  Index columns[kOrder];
  follow(pivots, ld, columns);
  T inverses[kOrder], x[kOrder][kOrder];
  KERF_UNROLL
  for (int i = 0; i < kOrder; ++i) inverses[i] = invert(lu[i * (ld + 1)]);
  KERF_UNROLL
  for (int i = 0; i < kOrder; ++i) {
    x[i][i] = inverses[i];
    KERF_UNROLL
    for (int j = i + 1; j < kOrder; ++j) {
      T sum = x[i][i] * lu[j * ld + i];
      KERF_UNROLL
      for (int k = i + 1; k < j; ++k) sum = sum + x[i][k] * lu[j * ld + k];
      x[i][j] = -inverses[j] * sum;
    }
    KERF_UNROLL
    for (int j = 0; j < i; ++j) x[i][j] = 0;
  }
  // Unrolled too, this loop would be most of the code. A tiny order gains by it.
  const auto finish_row = [&](T(&row)[kOrder]) __attribute__((always_inline)) {
    KERF_UNROLL
    for (int j = kOrder - 1; j >= 0; --j) {
      KERF_UNROLL
      for (int k = kOrder - 1; k > j; --k) row[j] = row[j] - row[k] * lu[j * ld + k];
    }
  };
  if constexpr (kOrder <= 3) {
    KERF_UNROLL
    for (int i = 0; i < kOrder; ++i) finish_row(x[i]);
  } else {
    for (auto& row : x) {
      asm("" : "+r"(lu));
      finish_row(row);
    }
  }
  KERF_UNROLL
  for (int at = 0; at < kOrder * kOrder; ++at)
    lu[columns[at / kOrder] + at % kOrder] = x[at % kOrder][at / kOrder];
}

}  // namespace

template <class T>
bool getrs(const Matrix<const T>& lu, const Pivots& pivots, const Matrix<T>& b) {
  return KERF_SIZED(solve, kLargestSolve<T>, b.rows)(lu.data, lu.ld, pivots, b.data, b.ld,
                                                     b.columns);
}

template <class T>
void getri(const Matrix<T>& lu, const Pivots& pivots) {
  KERF_SIZED(invert_factors, kLargestInverse<T>, lu.rows)(lu.data, lu.ld, pivots);
}

// Column by column: x = -X * u / U(j, j), where X is the inverse so far.
template <class T>
void trtri(const Triangle<T>& a) {
  constexpr int kMost = kLargestInverse<T>;
  const Index order = a.order();
  // Read backwards, a lower triangle is an upper one.
  const View<T> given = a.matrix.view(),
                stored = a.uplo == Uplo::kUpper ? given : given.backwards(order);
  T x[kMost][kMost];
  KERF_UNROLL
  for (int j = 0; j < kMost; ++j) {
    if (j == order) break;
    x[j][j] = 1;
    if (a.diag == Diag::kNonUnit) stored(j, j) = x[j][j] = invert(stored(j, j));
    KERF_UNROLL
    for (int i = 0; i < j; ++i) {
      T sum = x[i][i] * stored(i, j);
      KERF_UNROLL
      for (int k = i + 1; k < j; ++k) sum = sum + x[i][k] * stored(k, j);
      stored(i, j) = x[i][j] = -x[j][j] * sum;
    }
  }
}

// Each column adds its outer product to the columns before it, and begins its own.
template <class T>
void lauum(const Matrix<T>& u) {
  constexpr int kMost = kLargestInverse<T>;
  const View<T> stored = u.view();
  const Index order = u.rows;
  KERF_UNROLL
  for (int k = 0; k < kMost; ++k) {
    if (k == order) break;
    T column[kMost];
    KERF_UNROLL
    for (int j = 0; j <= k; ++j) {
      column[j] = stored(j, k);
      KERF_UNROLL
      for (int i = 0; i <= j; ++i) {
        T term = column[i] * conjugate(column[j]);
        if (i == j) term = real(term);
        stored(i, j) = j == k ? term : stored(i, j) + term;
      }
    }
  }
}

#define KERF_INSTANTIATE(T)                                                     \
  template bool getrs(const Matrix<const T>&, const Pivots&, const Matrix<T>&); \
  template void getri(const Matrix<T>&, const Pivots&);                         \
  template void trtri(const Triangle<T>&);                                      \
  template void lauum(const Matrix<T>&);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf::tiny
