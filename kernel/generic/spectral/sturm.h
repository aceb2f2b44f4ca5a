// Counting eigenvalues by the signs of the pivots of T - x I.
#pragma once

#include "kernel/generic/spectral/poles.h"

namespace kerf::KERF_SET {

// Each pivot waits for the last, so this many vectors of points fill the divider.
constexpr int kSturmVectors = 4;

inline void count_eigenvalues(const SturmSequence& matrix, const double* points, double* counts) {
  Doubles x[kSturmVectors], pivots[kSturmVectors], negative[kSturmVectors] = {};
  KERF_UNROLL
  for (int v = 0; v < kSturmVectors; ++v) {
    x[v] = load<Doubles>(points + v * kAtOnce);
    pivots[v] = each(1);
  }
  for (Index i = 0; i < matrix.order; ++i) {
    const Doubles diagonal = each(matrix.diagonal[i]), beside = each(matrix.beside[i]);
    KERF_UNROLL
    for (int v = 0; v < kSturmVectors; ++v) {
      // The square of a small element would underflow.
      const Doubles pivot = multiply_add(-beside, beside / pivots[v], diagonal - x[v]);
      const Choice is_negative = pivot < kLeastPivot;
      pivots[v] = is_negative ? lesser(pivot, each(-kLeastPivot)) : pivot;
      negative[v] += is_negative ? each(1) : each(0);
    }
  }
  KERF_UNROLL
  for (int v = 0; v < kSturmVectors; ++v) store(counts + v * kAtOnce, negative[v]);
}

}  // namespace kerf::KERF_SET
