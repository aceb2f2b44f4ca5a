#include "kernel/cuda/entries.h"

template std::span<const kerf::cuda::TileKernels<double>> kerf::cuda::tile_kernels<double>();
