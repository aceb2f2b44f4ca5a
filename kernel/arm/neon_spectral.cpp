// The neon set's kernels for eigenvalues and singular values.
#include "kernel/arm/neon.h"

#include "kernel/generic/spectral/table.h"

namespace kerf::neon {

extern constinit const SpectralKernels kSpectralKernels = spectral_kernels();

}  // namespace kerf::neon
