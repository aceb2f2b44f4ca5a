// The GPU's kernels, as the driver sees them.
#pragma once

#include <span>

#include "kernel/cuda/tiling.h"

namespace kerf::cuda {

template <class T>
struct Kernel {
  void (*function)(Job<T>);
  int threads, shared_bytes;
};

// How long a block takes, in nanoseconds: at all, and for each element of k.
struct Pace {
  float busy, busy_per_k;  // That it has its SM to itself.
  float idle, idle_per_k;  // That it waits, which the other residents do at the same time.
  float per_row_along_k;   // More busy_per_k, for each row of a panel that lies along k.
};

struct Choice {
  Tiling tiling;
  Pace pace;
};

template <class T>
struct TileKernels : Choice {
  Kernel<T> multiply[2][2];  // By whether A, and then B, lies along k.
  Kernel<T> add_slices;
};

template <class T>
std::span<const TileKernels<T>> tile_kernels();

}  // namespace kerf::cuda
