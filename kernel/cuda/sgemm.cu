#include "kernel/cuda/entries.h"

template std::span<const kerf::cuda::TileKernels<float>> kerf::cuda::tile_kernels<float>();
