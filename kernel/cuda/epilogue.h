// From sums to C: for a block's own tile, and for the tiles that were cut into slices of k.
#pragma once

#include "kernel/cuda/panel.h"
#include "kernel/cuda/tiling.h"

namespace kerf::cuda {

// Where a tile's sums go: target = alpha * sum + beta * target.
template <class T>
struct Target {
  T* data;
  int ld;
  bool transposed;
  T alpha, beta;

  KERF_ON_GPU T* at(int row, int column) const {
    return data + (transposed ? Index{row} * ld + column : Index{column} * ld + row);
  }
  KERF_ON_GPU T combine(T sum, T old) const {
    return beta == 0 ? alpha * sum : std::fma(beta, old, alpha * sum);
  }
};

template <class T>
KERF_ON_GPU Target<T> target_in_c(const Job<T>& job, const Tile& tile) {
  Target<T> c{job.c.data + tile.product * job.c.batch_stride, job.c.ld, job.c.transposed, job.alpha,
              job.beta};
  c.data = c.at(tile.row, tile.column);
  return c;
}

// `sums` is in shared memory: a plane for each of the warps_deep, with columns kPitch apart. From
// there the threads take neighbouring elements of the target, whatever its layout.
template <Tiling kTiling, int kPitch, int kWidth, bool kTransposed, class T>
KERF_ON_GPU void write_packs(const T* sums, const Tile& tile, const Target<T>& target) {
  using P = Pack<T, kWidth>;
  constexpr int kThreads = kThreadsOf<kTiling>;
  constexpr int kPerLine = (kTransposed ? kTiling.columns : kTiling.rows) / kWidth;
  constexpr int kPacks = kTiling.rows * kTiling.columns / kWidth;
  constexpr int kRounds = (kPacks + kThreads - 1) / kThreads;
  constexpr int kInFlight = kRounds < 8 ? kRounds : 8;  // Loads of C, to share their latency.
  KERF_ROLLED
  for (unsigned first = thread_index(); first < kPacks; first += kInFlight * kThreads) {
    const auto each = [&](auto visit) {
      KERF_UNROLL
      for (int i = 0; i < kInFlight; ++i) {
        const unsigned index = first + i * kThreads;
        const int along = index % kPerLine * kWidth, line = index / kPerLine;
        const int row = kTransposed ? line : along, column = kTransposed ? along : line;
        if ((kRounds % kInFlight == 0 || index < kPacks) && row < tile.rows &&
            column < tile.columns)
          visit(i, column * kPitch + row,
                reinterpret_cast<P*>(target.data + Index{line} * target.ld + along));
      }
    };
    P old[kInFlight] = {};
    if (target.beta != 0) each([&](int i, int, const P* c) { old[i] = load_global(c); });
    each([&](int i, int place, P* c) {
      P sum = *reinterpret_cast<const P*>(sums + place);
      KERF_UNROLL
      for (int plane = 1; plane < kTiling.warps_deep; ++plane) {
        const P more = *reinterpret_cast<const P*>(sums + plane * kTiling.columns * kPitch + place);
        KERF_UNROLL
        for (int e = 0; e < kWidth; ++e) sum.at[e] += more.at[e];
      }
      KERF_UNROLL
      for (int e = 0; e < kWidth; ++e) sum.at[e] = target.combine(sum.at[e], old[i].at[e]);
      store_global(c, sum);
    });
  }
}

template <Tiling kTiling, int kPitch, class T>
KERF_ON_GPU void write_tile(const T* sums, const Tile& tile, const Target<T>& target) {
  // Only an oblong tile gains from computing the transpose.
  if constexpr (kTiling.rows != kTiling.columns) {
    if (target.transposed) return write_packs<kTiling, kPitch, 1, true>(sums, tile, target);
  }
  if (allows_packs(target.data, target.ld) &&
      (tile.rows >= kTiling.rows || tile.rows % kWidest<T> == 0))
    return write_packs<kTiling, kPitch, kWidest<T>, false>(sums, tile, target);
  write_packs<kTiling, kPitch, 1, false>(sums, tile, target);
}

constexpr int kAddingThreads = 128;

// The second launch: a thread for each element of each sliced tile.
template <Tiling kTiling, class T>
KERF_ON_GPU void add_slices(const Job<T>& job) {
  constexpr int kSize = kTiling.rows * kTiling.columns, kInFlight = 16;
  static_assert(kSize % kAddingThreads == 0);
  const unsigned index = block_index() * kAddingThreads + thread_index();
  const Tile tile = tile_at<kTiling>(job, job.whole_tiles + index / kSize);
  const int row = index % kTiling.rows, column = index % kSize / kTiling.rows;
  if (row >= tile.rows || column >= tile.columns) return;
  const Target<T> c = target_in_c(job, tile);
  const T old = c.beta == 0 ? 0 : load_global(c.at(row, column));
  T sum = 0;
  for (int first = 0; first < job.slices; first += kInFlight) {
    T parts[kInFlight] = {};
    KERF_UNROLL
    for (int i = 0; i < kInFlight; ++i)
      if (first + i < job.slices)
        parts[i] = load_global(job.slice_sums + (first + i) * job.sliced_tiles * kSize + index);
    KERF_UNROLL
    for (const T part : parts) sum += part;
  }
  store_global(c.at(row, column), c.combine(sum, old));
}

}  // namespace kerf::cuda
