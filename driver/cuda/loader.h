// KERF_DEVICE=cuda: handing large real products to libkerf_cuda.
#pragma once

#include "kernel/gemm_kernels.h"

namespace kerf {

// The copies take longer than the GPU's arithmetic, so what counts is the work for each element
// moved: the harmonic mean of m, n and k.
constexpr Index kLeastMeanForDevice = 768;

bool wants_device();

// The first test spares other calls the rest.
template <class T>
KERF_INLINE bool goes_to_device(const Product<T>& p) {
  return p.k > kLeastMeanForDevice / 3 && wants_device() && p.m > 0 && p.n > 0 && p.alpha != 0 &&
         kLeastMeanForDevice * (p.m * p.n + (p.m + p.n) * p.k) / 3 / p.k <= p.m * p.n;
}

// The CPU does whatever the GPU does not, and the first time says why.
template <class T>
void multiply_on_device(const Product<T>& p);

}  // namespace kerf
