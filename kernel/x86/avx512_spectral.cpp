// The avx512 set's kernels for eigenvalues and singular values.
#include "kernel/x86/avx512.h"

#include "kernel/generic/spectral/table.h"

namespace kerf::avx512 {

extern constinit const SpectralKernels kSpectralKernels = spectral_kernels();

}  // namespace kerf::avx512
