// C = alpha * A * B + beta * C, for any sizes: the entrance to the driver.
#pragma once

#include "driver/engine.h"
#include "driver/workspace.h"

namespace kerf {

// C = beta * C, where a beta of 0 does not read C.
template <class T>
void scale(Index m, Index n, T beta, T* c, Index ldc);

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

// Takes no lock, allocation or plan.
template <class T>
void multiply_small(const Product<T>& p, const Kernels<T>& kernels);

template <class T>
KERF_INLINE Problem<T> problem_of(const Product<T>& p) {
  return {p.m, p.n, p.k, p.alpha, p.beta, {p.a}, {p.b.transposed()}, p.c};
}

template <class T>
void multiply_planned(const Product<T>& p, const Kernels<T>& kernels);

// Whether there is nothing to multiply.
template <class T>
KERF_INLINE bool is_trivial(const Product<T>& p) {
  return p.m == 0 || p.n == 0 || p.k == 0 || p.alpha == 0;
}

// Sizes may be 0. C must have contiguous columns.
template <class T>
KERF_INLINE void gemm(const Product<T>& p, const Kernels<T>& kernels) {
  if (is_trivial(p)) [[unlikely]]
    return scale(p.m, p.n, p.beta, p.c.data, p.c.column_stride);
  // The tiniest products cannot spare even the choice of a form.
  if ((p.m | p.n | p.k) < 16 && p.a.row_stride == 1) return kernels.outer(p);
  if (is_small(p)) return multiply_small(p, kernels);
  multiply_planned(p, kernels);
}

}  // namespace kerf
