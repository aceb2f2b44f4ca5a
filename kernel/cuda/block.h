// One block's tile of C: panels of A and B flow through a ring of stages in shared memory, and from
// there, a step ahead of their use, into registers.
#pragma once

#include "kernel/cuda/epilogue.h"
#include "kernel/cuda/warp_tiles.h"

namespace kerf::cuda {

template <class T, Tiling kTiling, bool kAAlongK, bool kBAlongK>
struct Block {
  static constexpr int kThreads = kThreadsOf<kTiling>, kStages = kTiling.stages;
  static constexpr int kWarpRows = kTiling.rows / kTiling.warps_down;
  static constexpr int kWarpColumns = kTiling.columns / kTiling.warps_across;
  static constexpr int kWarpDepth = kTiling.depth / kTiling.warps_deep;

  using A = Panel<T, kTiling.rows, kTiling.depth, kAAlongK>;
  using B = Panel<T, kTiling.columns, kTiling.depth, kBAlongK>;
  using Sums = WarpTile<T, kWarpRows, kWarpColumns>;

  static constexpr int kLastStep = kWarpDepth / Sums::kStep - 1;
  static_assert(kLastStep > 0 && kStages >= 2);
  static constexpr int kStageSize = A::kSize + B::kSize, kRingSize = kStages * kStageSize;
  // The sums pass through the same memory, once the ring is done with.
  static constexpr int kSumsPitch = kTiling.rows + Sums::kSumsPadding;
  static constexpr int kSumsSize = kTiling.warps_deep * kTiling.columns * kSumsPitch;
  static constexpr int kSharedBytes = sizeof(T) * (kRingSize > kSumsSize ? kRingSize : kSumsSize);

  // Leaves the tile's sums over `depth` elements of k in shared memory.
  KERF_ON_GPU static void sum(const Job<T>& job, const Tile& tile, int first_k, int depth,
                              T* ring) {
    const unsigned warp = thread_index() / kWarp;
    const int row = warp % kTiling.warps_down * kWarpRows;
    const int column = warp / kTiling.warps_down % kTiling.warps_across * kWarpColumns;
    const int plane = warp / (kTiling.warps_down * kTiling.warps_across);
    const Place in_a = Sums::start_in_a(), in_b = Sums::start_in_b();
    const T* const own_a = ring + kept(A::at(row + in_a.row, plane * kWarpDepth + in_a.column));
    const T* const own_b =
        ring + A::kSize + kept(B::at(column + in_b.column, plane * kWarpDepth + in_b.row));
    const auto load = [&](int stage, int k) {
      return Sums::template load<A, B>(own_a + stage + A::at(0, k), own_b + stage + B::at(0, k));
    };

    // All stages but one are filled ahead. Each is a group, even if empty, so that waits can count.
    PanelStream<T, A, kThreads> a(job.a, tile.product, tile.row, tile.rows, first_k, depth);
    PanelStream<T, B, kThreads> b(job.b, tile.product, tile.column, tile.columns, first_k, depth);
    int current = 0, vacant = 0, uncopied = depth;
    KERF_ROLLED
    for (; vacant < kRingSize - kStageSize; vacant += kStageSize, uncopied -= kTiling.depth) {
      if (uncopied > 0) a.copy_any(ring + vacant, uncopied);
      if (uncopied > 0) b.copy_any(ring + vacant + A::kSize, uncopied);
      commit_copies();
    }
    await_copies<kStages - 2>();
    barrier();

    // Multiplies the current stage. Its steps but the last each call `fill` for the vacant one. The
    // last has its operands already, so it can wait for the next stage and free this one.
    Sums sums;
    auto operands = load(current, 0);
    const auto multiply_stage = [&](auto fill) {
      KERF_UNROLL
      for (int step = 0; step <= kLastStep; ++step) {
        if (step == kLastStep) {
          commit_copies();
          await_copies<kStages - 2>();
          barrier();
          vacant = current;
          current = current + kStageSize == kRingSize ? 0 : current + kStageSize;
        }
        const auto next = load(current, step == kLastStep ? 0 : (step + 1) * Sums::kStep);
        if (step < kLastStep) fill(step);
        sums.multiply(operands);
        operands = next;
      }
      uncopied -= kTiling.depth;
    };

    // The main loop has no branch, and its copies are spread among the arithmetic.
    if (a.is_plain() && b.is_plain()) {
      KERF_ROLLED
      while (uncopied >= kTiling.depth)
        multiply_stage([&](int step) {
          a.copy_plain(ring + vacant, step, kLastStep);
          b.copy_plain(ring + vacant + A::kSize, step, kLastStep);
        });
    }
    // This one serves edges and unaligned factors, and empties the ring.
    KERF_ROLLED
    while (uncopied > -(kStages - 1) * kTiling.depth)
      multiply_stage([&](int step) {
        if (step == 0 && uncopied > 0) a.copy_any(ring + vacant, uncopied);
        if (step == kLastStep / 2 && uncopied > 0) b.copy_any(ring + vacant + A::kSize, uncopied);
      });

    barrier();
    sums.store(ring + (plane * kTiling.columns + column) * kSumsPitch + row, kSumsPitch);
    barrier();
  }

  KERF_ON_GPU static void run(const Job<T>& job) {
    // Counted from the first block that has only a slice of its tile.
    const int sliced = static_cast<int>(block_index()) - job.whole_tiles;
    const int slice = sliced < 0 ? 0 : sliced / job.sliced_tiles;
    const int number = block_index() - slice * job.sliced_tiles;
    const int first_k = slice * job.slice_depth, left = job.k - first_k;
    T* const shared = static_cast<T*>(shared_memory());
    const int depth = sliced < 0 || left < job.slice_depth ? left : job.slice_depth;
    sum(job, tile_at<kTiling>(job, number), first_k, depth, shared);
    const Tile tile = tile_at<kTiling>(job, afresh(number));
    write_tile<kTiling, kSumsPitch>(
        shared, tile,
        sliced < 0 ? target_in_c(job, tile)
                   : Target<T>{job.slice_sums + sliced * kTiling.rows * kTiling.columns,
                               kTiling.rows, false, 1, 0});
  }
};

}  // namespace kerf::cuda
