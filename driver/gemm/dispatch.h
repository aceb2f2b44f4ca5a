// Real C = alpha * A * B + beta * C, for any sizes: the entrance to the driver.
#pragma once

#include "driver/gemm/engine.h"
#include "driver/runtime/scratch.h"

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
KERF_INLINE bool is_brief(Index m, Index n, Index k) {
  return (m | n | k) < 256 && m * n * k * kBytes<T> <= 1 << 21;
}

enum class Path { kScaling, kMatrixVector, kSmall, kPlanned };

template <class T>
KERF_INLINE Path path_of(const Product<T>& p) {
  if (is_trivial(p)) return Path::kScaling;
  if ((p.m == 1 || p.n == 1) && p.k >= 16) return Path::kMatrixVector;
  // So few rows leave most lanes idle, which over a long k it pays to weigh up.
  const bool few_rows = p.m * kBytes<T> <= 24 && p.a.row_stride == 1 && p.b.row_stride == 1;
  if (few_rows && p.k >= 64 && p.n * p.k >= 1536) return Path::kPlanned;
  if (is_brief<T>(p.m, p.n, p.k) && (p.a.row_stride == 1 || a_fits_on_stack(p)))
    return Path::kSmall;
  return Path::kPlanned;
}

template <class T>
KERF_INLINE Problem<T> problem_of(const Product<T>& p) {
  return {p.m, p.n, p.k, p.alpha, p.beta, {p.a}, {p.b.transposed()}, p.c};
}

// That of problem_of(p), which a brief product cannot spare the time to make.
template <class T>
KERF_INLINE Shape shape_of(const Product<T>& p, const Blocking& blocking) {
  return {p.m,
          p.n,
          p.k,
          storage_of(p.a),
          storage_of(p.b.transposed()),
          kBytes<T>,
          {blocking.lanes, blocking.mr, blocking.nr, blocking.kc}};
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
