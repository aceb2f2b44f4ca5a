// KERF_DEVICE=cuda: handing large real products to libkerf_cuda.
#pragma once

#include "driver/gemm/product.h"

namespace kerf {

// The copies take longer than the GPU's arithmetic, so what counts is the work for each element
// moved: the harmonic mean of m, n and k.
constexpr Index kLeastMeanForDevice = 768;

bool wants_device();

// The CPU does whatever the GPU does not, and the first time says why.
template <class T>
void multiply_on_device(const Product<T>& p);

// False, with nothing done, for a product that is the CPU's. C must be column-major.
template <class T>
KERF_INLINE bool multiplied_on_device(const Product<T>& p) {
  if constexpr (!kIsComplex<T>) {
    const Index m = p.m(), n = p.n(), k = p.k();
    // The first test spares other calls the rest.
    if (k > kLeastMeanForDevice / 3 && wants_device() && !p.only_scales() &&
        kLeastMeanForDevice * (m * n + (m + n) * k) / 3 / k <= m * n) [[unlikely]] {
      multiply_on_device(p.copy());
      return true;
    }
  }
  return false;
}

}  // namespace kerf
