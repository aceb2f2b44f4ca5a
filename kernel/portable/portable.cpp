// The portable set's context.
#include "kernel/portable/portable.h"

#include "kernel/generic/table.h"

namespace kerf::portable {

template <class T>
void multiply_strip(const Strip<T>& s) {
  constexpr Index kMr = Index{kTileVectors} * kLanes<T>;
  const DirectGemm<T> p{kMr,    kTileColumns,  s.k, s.alpha,
                        s.beta, {s.a, 1, kMr}, s.b, {s.c, 1, s.ldc}};
  for (Index i = 0; i < s.tiles * kMr; i += kMr)
    outer_tiles<T, WholeVectors<T, kTileVectors>, kTileColumns>(p, s.a + i * s.k, s.b.data, s.c + i,
                                                                {kMr, Walk::kDown, 1});
}

constexpr Microkernels<float, kTileVectors, kTileColumns, 384> kSingle{multiply_strip,
                                                                       multiply_strip};
constexpr Microkernels<double, kTileVectors, kTileColumns, 256> kDouble{multiply_strip,
                                                                        multiply_strip};

constexpr Tuning kTuning{
#include "kernel/tuning/portable.inc"
};

extern constinit const Context kContext = make_context<kTuning>("portable", kSingle, kDouble);

}  // namespace kerf::portable
