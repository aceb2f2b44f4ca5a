// How the kernels of level 2 address a matrix, whether it is full, banded or packed.
#pragma once

#include "kernel/index.h"

namespace kerf {

// An m × n matrix of contiguous columns, of which the diagonals from -above to +below are stored.
template <class T>
struct Banded {
  T* data;
  Index m, n;
  Index ld, growth;  // Column j + 1 lies ld + j * growth after column j. Only packed storage grows.
  Index below, above;

  // Element (i, j) is column(j)[i].
  KERF_INLINE T* column(Index j) const {
    return data + j * ld + (growth == 0 ? 0 : growth * (j * (j - 1) >> 1));
  }
  // The stored rows of column j. If there are none, the size is 0 or negative.
  KERF_INLINE Range rows_of(Index j) const { return {max(0, j - above), min(m, j + below + 1)}; }
  KERF_INLINE Range columns_with_rows() const { return {max(0, -below), min(n, m + above)}; }
  // All its elements are stored, as in a rectangle or a block of a packed triangle.
  KERF_INLINE bool is_full() const { return below >= m - 1 && above >= n - 1; }
  KERF_INLINE bool is_rectangle() const { return is_full() && growth == 0; }
  // For a block on the diagonal of a triangle.
  KERF_INLINE bool is_whole_triangle() const { return max(below, above) >= n - 1; }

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
