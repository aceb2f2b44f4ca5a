// The avx2 set's context.
#include "kernel/x86/avx2.h"

#include "kernel/x86/microkernel.h"

namespace kerf::avx2 {

// The tile is 2 vectors by 6 columns. A kc × nr panel of B takes at most half of L1, leaving the
// rest to the stream of A.
KERF_X86_MICROKERNELS(kSingle, float, kerf_avx2_sgemm, 2, 6, 384)
KERF_X86_MICROKERNELS(kDouble, double, kerf_avx2_dgemm, 2, 6, 256)

constexpr Tuning kTuning{
#include "kernel/tuning/avx2.inc"
};

extern constinit const Context kContext = make_context<kTuning>("avx2", kSingle, kDouble);

}  // namespace kerf::avx2
