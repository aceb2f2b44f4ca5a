// Real C = alpha * A * B + beta * C, for any sizes: the entrance to the driver.
#pragma once

#include "driver/engine.h"
#include "driver/workspace.h"

namespace kerf {

// Whether there is nothing to multiply.
template <class T>
KERF_INLINE bool is_trivial(const Product<T>& p) {
  return p.m == 0 || p.n == 0 || p.k == 0 || p.alpha == 0;
}

template <class T>
KERF_INLINE bool a_fits_on_stack(const Product<T>& p) {
  return (p.m * kBytes<T> + kCacheLine) * p.k <= kStackBytes;
}

// Whether a product is too brief for a plan or a second thread to pay.
template <class T>
KERF_INLINE bool is_small(const Product<T>& p) {
  return (p.m | p.n | p.k) < 256 && p.m * p.n * p.k * kBytes<T> <= 1 << 21 &&
         (p.a.row_stride == 1 || a_fits_on_stack(p));
}

// Whether level 2 does it better.
template <class T>
KERF_INLINE bool is_matrix_vector(const Product<T>& p) {
  return (p.m == 1 || p.n == 1) && p.k >= 16;
}

template <class T>
KERF_INLINE bool needs_plan(const Product<T>& p) {
  return !is_trivial(p) && !is_matrix_vector(p) && !is_small(p);
}

template <class T>
KERF_INLINE Problem<T> problem_of(const Product<T>& p) {
  return {p.m, p.n, p.k, p.alpha, p.beta, {p.a}, {p.b.transposed()}, p.c};
}

template <class T>
void gemm_of_any_size(const Product<T>& p, const KernelSet& set);

// Sizes may be 0. C must have contiguous columns.
template <class T>
KERF_INLINE void gemm(const Product<T>& p, const KernelSet& set) {
  // The tiniest products cannot spare even the choice of a path.
  if ((p.m | p.n | p.k) < 16 && p.a.row_stride == 1 && !is_trivial(p)) return set.of<T>().outer(p);
  gemm_of_any_size(p, set);
}

}  // namespace kerf
