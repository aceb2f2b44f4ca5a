// The avx512 set's context.
#include "kernel/x86/avx512.h"

#include "kernel/x86/microkernel.h"

// Strided elements are loaded one by one, so wider vectors would spare no load. Both sets fuse their
// multiply-adds, so the bits agree.
namespace kerf::avx2 {
extern const StridedTables kStridedTables;
}

namespace kerf::avx512 {

// The tile is 3 vectors by 8 columns. A kc × nr panel of B takes at most half of L1, leaving the
// rest to the stream of A.
KERF_X86_MICROKERNELS(kSingle, float, kerf_avx512_sgemm, 3, 8, 384)
KERF_X86_MICROKERNELS(kDouble, double, kerf_avx512_dgemm, 3, 8, 256)

constexpr Tuning kTuning{
#include "kernel/tuning/avx512.inc"
};

extern constinit const Context kContext =
    make_context<kTuning>("avx512", kSingle, kDouble, avx2::kStridedTables);

}  // namespace kerf::avx512
