// Queueing products on the GPU. Failures are thrown, as kerf::cuda::error.
#pragma once

#include "driver/cuda/plan.h"
#include "driver/gemm/product.h"
#include "kerf_cuda.hpp"

namespace kerf::cuda {

// A general product with a column-major C, whose pointers are the device's.
template <class T>
Products<T> products_of(const Product<T>& p);

template <class T>
void launch(const Products<T>& p, const Plan<T>& plan, cudaStream_t stream);

// Any size may be 0.
template <class T>
void multiply(Products<T> p, cudaStream_t stream);

// The current GPU's, in a second. Most GPUs give doubles a 64th of the rate of floats.
double peak_double_flops();

// What a user is told of a failure.
kerf_cuda_status status_of(cudaError_t code);

}  // namespace kerf::cuda
