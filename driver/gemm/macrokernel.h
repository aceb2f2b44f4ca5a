// The macrokernel: the product of two blocks, cut into the kernels' tiles. All here is real.
#pragma once

#include "driver/gemm/operand.h"
#include "driver/gemm/stray_flags.h"
#include "kernel/triangle_mask.h"

namespace kerf {

template <class T>
struct BlockProduct {
  Index m, n, k;
  T alpha, beta;
  Block<T> a, b;
  View<T> c;
  // If there is one to prefetch: a block as large, with contiguous columns.
  View<const T> next_a{};

  // The part of C at (i, j), which must lie within one panel of each block.
  DirectGemm<T> part(Index i, Index rows, Index j, Index columns) const {
    return {rows,        columns, k, alpha, beta, a.from_row(i, k), b.from_row(j, k).transposed(),
            c.from(i, j)};
  }

  // Each range must begin at a whole panel.
  BlockProduct block(Range rows, Range columns) const {
    return {rows.size(),
            columns.size(),
            k,
            alpha,
            beta,
            {a.from_row(rows.begin, k), a.width},
            {b.from_row(columns.begin, k), b.width},
            c.from(rows.begin, columns.begin)};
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

// Has the strip fetch a share of the next block of A instead. A tile makes a prefetch for every
// four steps, so it takes one cache line from each of a quarter of the columns.
template <class T>
void prefetch_next_a(Strip<T>& strip, View<const T> next, Index share, Index mr) {
  const Index lines = ceil_div(mr * kBytes<T>, kCacheLine);
  strip.ahead = next.at(share % lines * kCacheLine / kBytes<T>, share / lines * (strip.k / 4));
  strip.ahead_per_four_steps = next.column_stride * kBytes<T>;
  strip.ahead_per_tile = mr * kBytes<T>;
}

// Down each column of tiles in turn: its panel of B stays in L1 while A streams from L2.
template <class T>
void multiply_panels(const BlockProduct<T>& p, const GemmKernels<T>& kernels) {
  const Index mr = kernels.blocking.mr, nr = kernels.blocking.nr;
  const Index tiles = p.m / mr, edge = tiles * mr;
  const bool packed = p.b.width == nr;
  for (Index j = 0, width = 0; j < p.n; j += width) {
    const Index left = min(p.n - j, p.b.in_panels() ? p.b.width - j % p.b.width : p.n);
    // A last tile of one or two columns would wait on its own sums, so it joins the one before it.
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
      if (p.next_a.data != nullptr && j / nr * kCacheLine < 4 * mr * kBytes<T>) {
        prefetch_next_a(strip, p.next_a, j / nr, mr);
      } else {
        prefetch_next_b(strip, p.b.from_row(j + nr < p.n ? j + nr : 0, p.k).data, nr, packed);
      }
      (packed ? kernels.packed_b : kernels.strided_b)(strip);
    }
    if (edge < p.m) kernels.outer(p.part(edge, p.m - edge, j, width));
  }
}

// Panels that come from memory. The tiles across one share the prefetching of the next, so that
// memory is busy all the time. A lone tile looks less far, and leaves more of L1 to B.
template <class T>
void stream_panels(const BlockProduct<T>& p, const GemmKernels<T>& kernels) {
  constexpr Index kNearBytes = 1024;
  const Index mr = p.a.width, nr = p.b.in_panels() ? p.b.width : kernels.blocking.nr;
  const Index tiles = ceil_div(p.n, nr), step = ceil_div(mr, tiles);
  const Partition columns = Partition::into({0, p.n}, tiles, p.b.in_panels() ? nr : 1);
  for (Index i = p.n <= 2 ? kernels.panels_abreast(p.part(0, p.m, 0, p.n)) : 0; i < p.m; i += mr) {
    for (Index tile = 0; tile < tiles; ++tile) {
      DirectGemm<T> part = p.part(i, min(mr, p.m - i), columns[tile].begin, columns[tile].size());
      part.a_ahead = tiles == 1 ? kNearBytes / kBytes<T> : (mr + tile * step) * p.k;
      part.a_drift = static_cast<std::int16_t>(step - mr);
      kernels.outer(part);
    }
  }
}

template <class T>
void multiply_block(const BlockProduct<T>& p, const Plan& plan, const GemmKernels<T>& kernels) {
  if (p.a.in_panels())
    return plan.walk == Walk::kDown ? multiply_panels(p, kernels) : stream_panels(p, kernels);
  const Index width = p.b.in_panels() ? p.b.width : p.n;
  for (Index j = 0; j < p.n; j += width) {
    DirectGemm<T> part = p.part(0, p.m, j, min(width, p.n - j));
    part.walk = plan.walk;
    part.prefetch_b = plan.prefetch_b;
    part.prefetch_c = plan.prefetch_c;
    part.a_ahead = plan.rows_ahead;
    (plan.summation.form == Form::kDot ? kernels.dot : kernels.outer)(part);
  }
}

// Tiles that the diagonal crosses are summed aside, and merged within the mask. Out of line, so
// that other products do not carry its buffer on the stack.
template <class T>
[[gnu::noinline]] void multiply_on_diagonal(const BlockProduct<T>& p, TriangleMask mask,
                                            const Plan& plan, const GemmKernels<T>& kernels) {
  alignas(kCacheLine) T sums[kDiagonalBufferRows * kDiagonalBufferColumns];
  const BlockProduct<T> aside{p.m, p.n, p.k, 1, 0, p.a, p.b, {sums, 1, kDiagonalBufferRows}};
  // The first panel may begin with whole vectors above the diagonal.
  const Index above =
      p.a.in_panels() ? round_down(mask.rows_of(0, p.m).begin, kernels.blocking.lanes) : 0;
  const Index done = above != 0 ? min(p.a.width, p.m) : 0;
  without_stray_flags(
      [&] {
        if (above != 0) kernels.outer(aside.part(above, done - above, 0, p.n));
        if (done < p.m) multiply_block(aside.block({done, p.m}, {0, p.n}), plan, kernels);
      },
      [&] {
        for (Index j = 0; j < p.n; ++j)
          for (Index i = mask.rows_of(j, p.m).begin; i < mask.rows_of(j, p.m).end; ++i)
            (plan.summation.form == Form::kDot ? kernels.dot
                                               : kernels.outer)(aside.part(i, 1, j, 1));
      });
  kernels.merge({sums, 1, kDiagonalBufferRows}, p.m, p.n, p.alpha, p.beta, p.c, mask);
}

// Goes a few columns at a time: their rows inside the triangle are a plain block, and the rest that
// count are on the diagonal.
template <class T>
void multiply_within_mask(const BlockProduct<T>& p, TriangleMask mask, const Plan& plan,
                          const GemmKernels<T>& kernels) {
  if (mask.covers(p.m, p.n)) return multiply_block(p, plan, kernels);
  const Blocking& blocking = kernels.blocking;
  const bool lower = mask.uplo == Uplo::kLower;
  const bool direct = !p.a.in_panels() && plan.summation.form == Form::kOuter;
  const Index width = direct && !p.b.in_panels() ? kDiagonalBufferColumns : blocking.nr;
  const Index unit = p.a.in_panels() ? blocking.mr : direct ? blocking.lanes : 4;
  // In an upper triangle no block begins below the diagonal, so those rows may end within a panel.
  const Index end_unit = lower ? unit : min(unit, blocking.lanes);
  for (Index j = 0; j < p.n;) {
    Range columns{j, min(j + width, p.n)};
    const TriangleMask here = mask.from(0, j);
    if (here.covers(p.m, columns.size())) {
      while (columns.end < p.n && here.covers(p.m, min(columns.end + width, p.n) - j))
        columns.end = min(columns.end + width, p.n);
      multiply_block(p.block({0, p.m}, columns), plan, kernels);
    } else if (!here.misses(p.m, columns.size())) {
      const Range first = here.rows_of(0, p.m), last = here.rows_of(columns.size() - 1, p.m);
      Range crossed = lower ? Range{first.begin, last.begin} : Range{first.end, last.end};
      crossed = {round_down(crossed.begin, unit), min(round_up(crossed.end, end_unit), p.m)};
      const Range inside = lower ? Range{crossed.end, p.m} : Range{0, crossed.begin};
      if (crossed.size() != 0)
        multiply_on_diagonal(p.block(crossed, columns), here.from(crossed.begin, 0), plan, kernels);
      if (inside.size() != 0) multiply_block(p.block(inside, columns), plan, kernels);
    }
    j = columns.end;
  }
}

}  // namespace kerf
