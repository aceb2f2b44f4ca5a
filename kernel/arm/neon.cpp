// The neon set's context.
#include "kernel/arm/neon.h"

#include "kernel/arm/microkernel.h"
#include "kernel/generic/table.h"

namespace kerf::neon {

// A kc × nr panel of B takes a quarter of the Neoverse cores' L1.
constexpr Microkernels<float, kTileVectors, kTileColumns, 512> kSingle{multiply_strip<float, true>,
                                                                       multiply_strided_strip};
constexpr Microkernels<double, kTileVectors, kTileColumns, 256> kDouble{
    multiply_strip<double, true>, multiply_strided_strip};

constexpr Tuning kTuning{
#include "kernel/tuning/neon.inc"
};

extern constinit const Context kContext = make_context<kTuning>("neon", kSingle, kDouble);

}  // namespace kerf::neon
