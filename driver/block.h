// The product of two blocks, cut into the kernels' tiles.
#pragma once

#include "driver/factor.h"

namespace kerf {

template <class T>
struct BlockProduct {
  Index m, n, k;
  T alpha, beta;
  Block<T> a, b;
  View<T> c;

  // The part of C at (i, j), which must lie within one panel of each block.
  Product<T> part(Index i, Index rows, Index j, Index columns) const {
    return {rows,        columns, k, alpha, beta, a.from_row(i, k), b.from_row(j, k).transposed(),
            c.from(i, j)};
  }
};

// Has the strip fetch the panel of B that follows it, spread over its tiles.
template <class T>
void prefetch_next_b(Strip<T>& strip, const T* next, Index nr, bool packed) {
  const Index row_bytes = strip.b.row_stride * kBytes<T>;
  strip.ahead = next;
  if (packed) {
    strip.ahead_per_four_steps = min(kCacheLine, ceil_div(4 * row_bytes, strip.tiles));
    strip.ahead_per_tile = strip.k / 4 * strip.ahead_per_four_steps;
  } else {
    // Each tile takes one column of a B with contiguous columns, and otherwise every fourth row.
    strip.ahead_per_four_steps = 4 * row_bytes;
    strip.ahead_per_tile = strip.b.row_stride == 1 ? strip.b.column_stride * kBytes<T> : row_bytes;
    if (strip.b.row_stride != 1) strip.ahead = next + nr - 1;
  }
}

// Down each column of tiles in turn: its panel of B stays in L1 while A streams from L2.
template <class T>
void multiply_panels(const BlockProduct<T>& p, const Kernels<T>& kernels) {
  const Index mr = kernels.tiling.mr, nr = kernels.tiling.nr;
  const Index tiles = p.m / mr, edge = tiles * mr;
  const bool packed = p.b.width == nr;
  for (Index j = 0, width = 0; j < p.n; j += width) {
    const Index left = min(p.n - j, p.b.in_panels() ? p.b.width - j % p.b.width : p.n);
    // A last sliver would leave the pipes waiting, so it shares with the columns before it.
    width = left > nr && left < nr + nr / 2 ? left : min(left, nr);
    if (width != nr) {
      for (Index i = 0; i < edge; i += mr) kernels.outer(p.part(i, mr, j, width));
    } else if (tiles != 0) {
      Strip<T> strip{.a = p.a.view.data,
                     .b = p.b.from_row(j, p.k).transposed(),
                     .c = p.c.at(0, j),
                     .ldc = p.c.column_stride,
                     .k = p.k,
                     .tiles = tiles,
                     .alpha = p.alpha,
                     .beta = p.beta};
      prefetch_next_b(strip, p.b.from_row(j + nr < p.n ? j + nr : 0, p.k).data, nr, packed);
      (packed ? kernels.packed_strip : kernels.strided_strip)(strip);
    }
    if (edge < p.m) kernels.outer(p.part(edge, p.m - edge, j, width));
  }
}

template <class T>
void multiply_block(const BlockProduct<T>& p, const Plan& plan, const Kernels<T>& kernels) {
  if (p.a.in_panels() && plan.walk == Walk::kDown) return multiply_panels(p, kernels);
  const Index height = p.a.in_panels() ? p.a.width : p.m;
  const Index width = p.b.in_panels() ? p.b.width : p.n;
  Index i = 0;
  if (p.a.in_panels() && p.n <= 2 && p.m >= 2 * height) {
    i = round_down(p.m, 2 * height);
    kernels.paired_panels(p.part(0, i, 0, p.n));
  }
  for (; i < p.m; i += height) {
    for (Index j = 0; j < p.n; j += width) {
      Product<T> part = p.part(i, min(height, p.m - i), j, min(width, p.n - j));
      part.walk = plan.walk;
      part.a_ahead = plan.rows_ahead * (p.a.in_panels() ? p.k : part.a.row_stride);
      (plan.method.form == Form::kDot ? kernels.dot : kernels.outer)(part);
    }
  }
}

}  // namespace kerf
