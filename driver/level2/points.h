// Products in which one side of a matrix is long and the other short: many points, each of a few
// coordinates. gemv, ger and gemm come here by their sizes alone.
#pragma once

#include "driver/matrix.h"
#include "kernel/context.h"

namespace kerf {

// Whether a matrix with contiguous columns is better taken as points. If those are its rows, other
// kernels fill their vectors too, and are quicker to start.
template <class T>
KERF_INLINE bool is_few_by_long(const Tuning& tuning, Index m, Index n) {
  return m <= kMostCoordinates
             ? n >= tuning.least_parted_points
             : n <= kMostCoordinates && m * kBytes<T> >= tuning.least_points_bytes;
}

// C = alpha * A * B + beta * C, for a k of at most kMostCoordinates and a real beta. The rows of A and C
// are the points. Each of A, B and C is a vector, or has contiguous rows or columns.
template <class T>
void map_points(const Context& context, const DirectGemm<T>& p);

// The two round differently. The second needs a single column of B, and contiguous rows of A.
enum class Summing { kParted, kInColumns };

// The same for a long k and any beta. m and n are within what a PointPair takes, in either order.
// Only an A that is no smaller than B may be conjugated.
template <class T>
void sum_over_points(const Context& context, const DirectGemm<T>& p, Summing summing);

}  // namespace kerf
