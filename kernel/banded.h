// One description for the full, banded and packed matrices of level 2.
#pragma once

#include "kernel/view.h"

namespace kerf {

template <class T>
struct Strided {
  T* data;  // The first element, which is the highest in memory if the stride is negative.
  Index stride;

  KERF_INLINE T& operator[](Index i) const { return data[i * stride]; }
  KERF_INLINE Strided from(Index i) const { return {data + i * stride, stride}; }
  KERF_INLINE Strided<const T> read_only() const { return {data, stride}; }
};

// An m × n matrix of contiguous columns, of which the diagonals from -above to +below are stored.
template <class T>
struct Banded {
  T* data;
  Index m, n;
  Index ld, growth;  // Column j + 1 lies ld + j * growth after column j. Only packed ones grow.
  Index below, above;

  // Element (i, j) is column(j)[i].
  KERF_INLINE T* column(Index j) const {
    return data + j * ld + (growth == 0 ? 0 : growth * (j * (j - 1) >> 1));
  }
  // The stored rows. The range is backwards if there are none.
  KERF_INLINE Range rows_of(Index j) const { return {max(0, j - above), min(m, j + below + 1)}; }
  KERF_INLINE Range columns_with_rows() const { return {max(0, -below), min(n, m + above)}; }
  KERF_INLINE bool is_rectangle() const { return below >= m - 1 && above >= n - 1 && growth == 0; }

  KERF_INLINE Banded block(Range rows, Range columns) const {
    const Index shift = rows.begin - columns.begin;
    return {column(columns.begin) + rows.begin,
            rows.size(),
            columns.size(),
            ld + columns.begin * growth,
            growth,
            below - shift,
            above + shift};
  }
};

}  // namespace kerf
