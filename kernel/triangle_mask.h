// Which elements of a block of C a product computes: all, or those in one triangle of the whole C.
#pragma once

#include "kernel/flags.h"

namespace kerf {

struct TriangleMask {
  Uplo uplo = Uplo::kAll;
  Index slope = 1;  // How many rows the diagonal falls in each column: 2 if C is complex.
  Index shift = 0;  // The row where the diagonal meets the block's first column.

  // The mask of the block that begins at (i, j).
  KERF_INLINE TriangleMask from(Index i, Index j) const {
    return {uplo, slope, shift + j * slope - i};
  }

  // The rows of column j that are computed, in a block of m rows.
  KERF_INLINE Range rows_of(Index j, Index m) const {
    const Index diagonal = shift + j * slope;
    return {uplo == Uplo::kLower ? min(max(diagonal, 0), m) : 0,
            uplo == Uplo::kUpper ? min(max(diagonal + slope, 0), m) : m};
  }

  // Whether all, or none, of an m × n block is computed. Its first and last columns decide.
  KERF_INLINE bool covers(Index m, Index n) const {
    return uplo == Uplo::kAll || min(rows_of(0, m).size(), rows_of(n - 1, m).size()) == m;
  }
  KERF_INLINE bool misses(Index m, Index n) const {
    return uplo != Uplo::kAll && max(rows_of(0, m).size(), rows_of(n - 1, m).size()) == 0;
  }
};

}  // namespace kerf
