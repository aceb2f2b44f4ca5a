// What a launch is asked to do.
#pragma once

#include "kernel/index.h"

namespace kerf::cuda {

// One operand of each product: A, or the transpose of B, so that both are rows × k.
template <class T>
struct Operand {
  const T* data;
  Index batch_stride;
  int ld;
  bool along_k;  // Its rows are contiguous. Otherwise its columns are.
};

template <class T>
struct Result {
  T* data;
  Index batch_stride;
  int ld;
  bool transposed;  // Its rows are contiguous. Otherwise its columns are.
};

// A batch of C = alpha * A * B + beta * C.
template <class T>
struct Products {
  int m, n, k, count;
  T alpha, beta;
  Operand<T> a, b;
  Result<T> c;
};

// The first tiles get a block each. The rest would fill the GPU badly, so each is cut into slices
// of k, whose sums a second launch adds in order.
struct Grid {
  int tiles_down, tiles_across;  // In one product.
  int whole_tiles, sliced_tiles;
  int slices, slice_depth;
};

template <class T>
struct Job : Products<T>, Grid {
  T* slice_sums;  // A dense tile for each slice of each sliced tile.
};

}  // namespace kerf::cuda
