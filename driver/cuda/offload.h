// What libkerf asks of libkerf_cuda. It is private: the two must be of one version.
#pragma once

#include "driver/gemm/product.h"

namespace kerf::cuda {

// The CPU's part in a product on the GPU.
template <class T>
struct Host {
  // to = from + beta * to, where both have contiguous columns.
  void (*merge)(const View<const T>& from, Index rows, Index columns, T beta, const View<T>& to);
  void (*multiply)(const Product<T>&);
  double flops = 0;  // About what `multiply` does in a second, on all the cores.
};

// Computes a product in host memory. What the GPU fails in, or would be slower at, the host does,
// and this says why.
template <class T>
using Offload = const char* (*)(const Product<T>&, const Host<T>&);

// The number after the slash changes with anything in this file, or in Product.
#define KERF_OFFLOADER_VERSION KERF_VERSION "/4"

struct Offloader {
  const char* version;
  Offload<float> s;
  Offload<double> d;
};

}  // namespace kerf::cuda

extern "C" [[gnu::visibility("default")]] const kerf::cuda::Offloader* kerf_cuda_offloader();
