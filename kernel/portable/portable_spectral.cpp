// The portable set's kernels for eigenvalues and singular values, which avx borrows.
#include "kernel/portable/portable.h"

#include "kernel/generic/spectral/table.h"

namespace kerf::portable {

extern constinit const SpectralKernels kSpectralKernels = spectral_kernels();

}  // namespace kerf::portable
