// Which elements of C a product computes.
#pragma once

#include "kernel/view.h"

namespace kerf {

enum class Part { kAll, kLower, kUpper };

constexpr Part transposed(Part part) {
  return part == Part::kAll ? part : part == Part::kLower ? Part::kUpper : Part::kLower;
}

// A part, as seen from some block of C.
struct TriangleMask {
  Part part = Part::kAll;
  Index slope = 1;  // Rows for each column: a complex element is two.
  Index shift = 0;  // The row where the diagonal meets column 0.

  KERF_INLINE TriangleMask from(Index i, Index j) const {
    return {part, slope, shift + j * slope - i};
  }

  // Those of m rows that are in column j.
  KERF_INLINE Range rows_of(Index j, Index m) const {
    const Index diagonal = shift + j * slope;
    return {part == Part::kLower ? min(max(diagonal, 0), m) : 0,
            part == Part::kUpper ? min(max(diagonal + slope, 0), m) : m};
  }

  // The first and last columns are the extremes.
  KERF_INLINE bool covers(Index m, Index n) const {
    return part == Part::kAll || min(rows_of(0, m).size(), rows_of(n - 1, m).size()) == m;
  }
  KERF_INLINE bool misses(Index m, Index n) const {
    return part != Part::kAll && max(rows_of(0, m).size(), rows_of(n - 1, m).size()) == 0;
  }
};

}  // namespace kerf
