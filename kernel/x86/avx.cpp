// The avx set's context.
#include "kernel/x86/avx.h"

#include "kernel/x86/microkernel.h"

// Points are parted 16 bytes at a time, which is all that these CPUs load at once. They divide no more
// at once either, which is the limit for eigenvalues. Neither set fuses its multiply-adds.
namespace kerf::portable {
extern const StridedTables kStridedTables;
extern const PointTables kPointTables;
extern const SpectralKernels kSpectralKernels;
}  // namespace kerf::portable

namespace kerf::avx {

// The tile is 2 vectors by 6 columns. A kc × nr panel of B takes at most half of L1, leaving the
// rest to the stream of A.
KERF_X86_MICROKERNELS(kSingle, float, kerf_avx_sgemm, 2, 6, 384)
KERF_X86_MICROKERNELS(kDouble, double, kerf_avx_dgemm, 2, 6, 256)

constexpr Tuning kTuning{
#include "kernel/tuning/avx.inc"
};

extern constinit const Context kContext =
    make_context<kTuning>("avx", kSingle, kDouble, portable::kStridedTables, portable::kPointTables,
                          portable::kSpectralKernels);

}  // namespace kerf::avx
