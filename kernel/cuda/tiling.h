// How a block divides its tile of C, and where each tile lies.
#pragma once

#include "kernel/cuda/job.h"
#include "kernel/cuda/primitives.h"

namespace kerf::cuda {

struct Tiling {
  int rows, columns, depth;  // Of the block's tile, and of a stage of its pipeline.
  int stages;
  int warps_down, warps_across;
  int warps_deep;  // Small tiles share out the depth too, to have warps enough.
  int residents;   // The blocks that share an SM, if its shared memory allows.
};

template <Tiling kTiling>
constexpr int kThreadsOf = kWarp* kTiling.warps_down* kTiling.warps_across* kTiling.warps_deep;

struct Tile {
  int product, row, column;  // Where it starts.
  int rows, columns;         // What remains of C from there, which may be more than a tile.
};

// Tiles are numbered in bands of a few columns, so that those that run at once make a square, whose
// panels L2 serves.
template <Tiling kTiling, class T>
KERF_ON_GPU Tile tile_at(const Job<T>& job, unsigned index) {
  constexpr unsigned kBand = 12;
  const unsigned down = job.tiles_down, across = job.tiles_across;
  const unsigned product = index / (down * across);
  index -= product * down * across;
  const unsigned first = index / (down * kBand) * kBand;
  index -= first * down;
  const unsigned width = across - first < kBand ? across - first : kBand;
  const int row = index / width * kTiling.rows, column = (first + index % width) * kTiling.columns;
  return {static_cast<int>(product), row, column, job.m - row, job.n - column};
}

}  // namespace kerf::cuda
