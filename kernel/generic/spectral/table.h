// Makes a set's table of the kernels beneath eigenvalues and singular values.
#pragma once

#include "kernel/generic/spectral/roots.h"
#include "kernel/generic/spectral/sturm.h"
#include "kernel/generic/spectral/vectors.h"

namespace kerf::KERF_SET {

consteval SpectralKernels spectral_kernels() {
  return {.find_roots = find_roots,
          .fit_weights = fit_weights,
          .measure_vectors = measure_vectors,
          .store_vectors = {store_vectors<float>, store_vectors<double>},
          .sturm_points = kSturmVectors * kAtOnce,
          .count_eigenvalues = count_eigenvalues};
}

}  // namespace kerf::KERF_SET
