// The matrix of a level-2 routine. A full or packed one is a band that has all its diagonals, so
// each routine is written once for the three kinds of storage.
#pragma once

#include "driver/matrix.h"
#include "kernel/banded.h"

namespace kerf {

template <class T>
struct BandMatrix {
  Banded<T> stored;  // The matrix itself if it is column-major, and otherwise its transpose.
  Layout layout = Layout::kColumnMajor;
  bool conjugated = false;
  Uplo stored_uplo = Uplo::kAll;
  Diag diag = Diag::kNonUnit;

  KERF_INLINE BandMatrix(const Banded<T>& columns, Layout order, bool conjugate = false,
                         Uplo uplo = Uplo::kAll, Diag diagonal = Diag::kNonUnit)
      : stored(columns), layout(order), conjugated(conjugate), stored_uplo(uplo), diag(diagonal) {}

  template <class U>
  KERF_INLINE BandMatrix(const Matrix<U>& a)
      : BandMatrix(all_of(a.data, a.by_columns() ? a.rows : a.columns,
                          a.by_columns() ? a.columns : a.rows, a.ld),
                   a.layout, a.conjugated) {}

  template <class U>
  KERF_INLINE BandMatrix(const Triangle<U>& a) : BandMatrix(a.matrix) {
    stored_uplo = a.matrix.by_columns() ? a.uplo : kerf::transposed(a.uplo);
    (stored_uplo == Uplo::kLower ? stored.above : stored.below) = 0;
    diag = a.diag;
  }

  KERF_INLINE bool by_columns() const { return layout == Layout::kColumnMajor; }
  KERF_INLINE bool empty() const { return stored.m == 0 || stored.n == 0; }
  KERF_INLINE Index rows() const { return by_columns() ? stored.m : stored.n; }
  KERF_INLINE Index columns() const { return by_columns() ? stored.n : stored.m; }

  KERF_INLINE BandMatrix block(Range down, Range across) const {
    return {by_columns() ? stored.block(down, across) : stored.block(across, down), layout,
            conjugated, stored_uplo, diag};
  }
  KERF_INLINE BandMatrix transposed() const {
    return {stored, kerf::transposed(layout), conjugated, stored_uplo, diag};
  }
  KERF_INLINE BandMatrix conjugate(bool wanted = true) const {
    return {stored, layout, kIsComplex<T> && conjugated != wanted, stored_uplo, diag};
  }

 private:
  KERF_INLINE static Banded<T> all_of(T* data, Index m, Index n, Index ld) {
    return {data, m, n, ld, 0, m - 1, n - 1};
  }
};

// Whether one call of a kernel does it all: no sum is long, and a second thread would not pay.
template <class T>
KERF_INLINE bool is_small(const Banded<T>& a) {
  return (a.m | a.n) < 1 << 11 && a.m * a.n * kBytes<T> <= 256 << 10;
}

}  // namespace kerf
