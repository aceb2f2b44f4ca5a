// Which elements of C a product computes.
#pragma once

#include "kernel/view.h"

namespace kerf {

enum class Part { kAll, kLower, kUpper };

constexpr Part transposed(Part part) {
  return part == Part::kAll ? part : part == Part::kLower ? Part::kUpper : Part::kLower;
}

// A part, as seen from some block of C.
struct Outline {
  Part part = Part::kAll;
  Index slope = 1;  // Rows for each column: a complex element is two.
  Index shift = 0;  // The row where the diagonal meets column 0.

  Outline from(Index i, Index j) const { return {part, slope, shift + j * slope - i}; }

  // Those of m rows that are in column j.
  Range rows_of(Index j, Index m) const {
    const auto clip = [m](Index row) { return min(max(row, 0), m); };
    return {part == Part::kLower ? clip(shift + j * slope) : 0,
            part == Part::kUpper ? clip(shift + (j + 1) * slope) : m};
  }

  // The first and last columns are the extremes.
  bool covers(Index m, Index n) const {
    return part == Part::kAll || min(rows_of(0, m).size(), rows_of(n - 1, m).size()) == m;
  }
  bool misses(Index m, Index n) const {
    return part != Part::kAll && max(rows_of(0, m).size(), rows_of(n - 1, m).size()) == 0;
  }
};

}  // namespace kerf
