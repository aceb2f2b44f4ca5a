// Which tile a batch of products gets on the GPU, and how its k is cut.
#pragma once

#include "kernel/cuda/table.h"

namespace kerf::cuda {

struct Gpu {
  int sms;
  int shared_bytes;              // The most that a block may have.
  bool has_memory_pools = true;  // Slices need them.
};

template <class T>
struct Plan {
  const TileKernels<T>* kernels;
  bool transposed;  // It computes the transpose of C, which turns an oblong tile round.
  Grid grid;
};

template <class T>
Products<T> transpose(const Products<T>& p) {
  Products<T> turned{p.n, p.m, p.k, p.count, p.alpha, p.beta, p.b, p.a, p.c};
  turned.c.transposed = !p.c.transposed;
  return turned;
}

// The last `sliced_tiles` are cut into at most `slices`. For a transposed plan, swap m and n first.
Grid make_grid(const Tiling& tiling, int m, int n, int k, int count, int sliced_tiles, int slices);

// A pure function of the sizes, the transpositions and the GPU. No size but k is 0. The plan has no
// kernels if no launch could hold so many tiles.
template <class T>
Plan<T> plan_for(const Products<T>& p, const Gpu& gpu);

}  // namespace kerf::cuda
