// The avx2 set's kernels for eigenvalues and singular values.
#include "kernel/x86/avx2.h"

#include "kernel/generic/spectral/table.h"

namespace kerf::avx2 {

extern constinit const SpectralKernels kSpectralKernels = spectral_kernels();

}  // namespace kerf::avx2
