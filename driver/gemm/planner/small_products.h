// Small products, which have no time for the cost model: what counts as one, and the quick estimates
// by which route.h chooses their paths.
#pragma once

#include "driver/gemm/planner/shape.h"
#include "kernel/long_sums.h"

namespace kerf {

// A size under this is tiny.
constexpr Index kTiny = 16;

// Whether it goes straight to a direct kernel, with no route. Beyond tiny sizes, a vector or an A
// whose columns evict one another has a better one.
template <class T>
KERF_INLINE bool takes_shortcut(const Product<T>& p) {
  const Index sizes = p.m() | p.n() | p.k();
  const bool is_short =
      sizes < kTiny || (sizes < 2 * kTiny && min(p.m(), p.n()) > 1 && !aliases(p.a.ld * kBytes<T>));
  return is_short && p.is_general() && !p.only_scales() && p.a.by_columns() &&
         imaginary(p.beta) == 0;
}

// In bytes times multiply-adds: that of 64 × 64 × 64 doubles.
constexpr Index kMostSmallWork = 2 << 20;

// Whether a product is over before a plan could pay.
template <class R>
KERF_INLINE bool is_small(Index m, Index n, Index k) {
  constexpr Index kSizesUnder = 256;
  return (m | n | k) < kSizesUnder && m * n * k * kBytes<R> <= kMostSmallWork;
}

// With a tiny k and a C in L2, one side may be long, and still there is nothing to plan.
template <class T>
KERF_INLINE bool is_small_or_shallow(const Product<T>& p, const Tuning& tuning) {
  if (is_small<T>(p.real_m(), p.n(), p.k())) return true;
  const Index c_bytes = p.m() * p.n() * kBytes<T>;
  return p.k() < kTiny && c_bytes <= tuning.near_bytes &&
         c_bytes * p.real_k() <= kMostSmallWork / 2;
}

template <class T>
KERF_INLINE Index lanes_of(const Context& context) {
  return context.gemm<Real<T>>().blocking.lanes / kParts<T>;
}

// Whether it has so few rows that most lanes would idle, over so much of a row-major B that the model
// pays.
template <class T>
KERF_INLINE bool would_idle_lanes(const Product<T>& p, const Tuning& tuning) {
  return !p.b.by_columns() && p.m() * kBytes<T> <= tuning.idle_lanes_bytes &&
         p.k() >= tuning.idle_lanes_depth && p.n() * p.k() >= tuning.idle_lanes_b_elements;
}

// Whether a small product has the size and shape to gain by the model after all: as its transpose if
// A and B are both row-major, or packed if it is complex and shallow.
template <class T>
KERF_INLINE bool outgrows_rules(const Product<T>& p, const Tuning& tuning) {
  if constexpr (kIsComplex<T>)
    return p.k() <= tuning.complex_packed_depth && p.m() * p.n() >= tuning.modelled_elements;
  return !p.a.by_columns() && !p.b.by_columns() && p.m() * p.k() >= tuning.modelled_elements &&
         p.k() >= tuning.modelled_depth_per_column * p.n();
}

// The most for Path::kSwapped.
constexpr Index kMostSwappedRows = 32;

// The paths that work on the stack do not prefetch B.
constexpr Index kMostBytesOfB = 512 << 10;

// The estimates below count multiply-adds. A tile needs so many at once to keep the pipes busy.
constexpr Index kChains = 8;

template <class T>
KERF_INLINE Index outer_products(Index rows, Index columns, Index depth, Index lanes) {
  return depth * max(vectors_for(rows, lanes) * columns * kParts<T>, kChains);
}

// Whether dot products cost less than outer ones, though they must first transpose A.
template <class T>
[[gnu::noinline]] bool gains_by_dots(const Product<T>& p, const Context& context) {
  const Tuning& tuning = context.tuning;
  const Index m = p.m(), n = p.n(), k = p.k(), lanes = lanes_of<T>(context);
  const Index sums = m * n * kParts<T>;
  const Index step = max(sums * tuning.dot_multiply_add_cost / 4, kChains) + m * tuning.dots_a_cost;
  return vectors_for(k, lanes) * step + sums * tuning.dots_total_cost + tuning.dots_start <
         outer_products<T>(m, n, k, lanes);
}

// A few rows leave lanes idle in an outer product, and a few columns leave it waiting on its sums.
template <class T>
KERF_INLINE bool takes_dots_on_stack(const Product<T>& p, const Context& context) {
  // Where only a stride has closed the shortcut, the rounding must be the shortcut's.
  if (!p.a.by_columns() || !p.b.by_columns() || (p.m() | p.n() | p.k()) < 2 * kTiny) return false;
  const Index m = p.m(), k = p.k();
  return k >= kTiny && m < kTiny && m * line_stride(k, kBytes<T>) * kBytes<T> <= kStackBytes &&
         p.n() * k * kBytes<T> <= kMostBytesOfB && gains_by_dots(p, context);
}

// Whether a small product with a row-major B costs less as its transpose.
template <class T>
[[gnu::noinline]] bool gains_by_swapping(const Product<T>& p, const Context& context) {
  const Tuning& tuning = context.tuning;
  const Index m = p.m(), n = p.n(), k = p.k(), lanes = lanes_of<T>(context);
  const auto tiles = [=](Index rows, Index columns) {
    return outer_products<T>(rows, columns, k, lanes);
  };
  const Index copies_of_c = p.beta == T(0) ? 1 : 2;
  const Index plain = tiles(m, n) + (p.a.by_columns() ? 0 : m * k * tuning.swapped_a_eighths / 8),
              swapped = tiles(n, m) + copies_of_c * (n + m * n * tuning.swapped_c_eighths / 8 +
                                                     tuning.swapped_start);
  return swapped < plain;
}

template <class T>
KERF_INLINE bool is_swapped_on_stack(const Product<T>& p, const Context& context) {
  if (p.b.by_columns() || p.m() > kMostSwappedRows || p.k() > 4 * kTermsInARun) return false;
  // Where only a stride has closed the shortcut, the rounding must be the shortcut's.
  if (p.a.by_columns() && (p.m() | p.n() | p.k()) < 2 * kTiny) return false;
  // It uses no threads.
  const Index b_bytes = p.n() * p.k() * kBytes<T>;
  return b_bytes <= kMostBytesOfB && p.m() * b_bytes <= 2 * kMostSmallWork &&
         gains_by_swapping(p, context);
}

}  // namespace kerf
