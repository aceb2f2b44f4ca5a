// The portable set: 16-byte vectors from the compiler's extensions, for every other CPU.
#define KERF_SET portable

namespace kerf::portable {
constexpr int kVectorBytes = 16;
constexpr int kRegisters = 16;
}  // namespace kerf::portable

#include "kernel/generic/simd/simd.h"

namespace kerf::portable {

// Never fused, even where the CPU could, so that the set gives the same bits on all of them.
constexpr bool kHasFma = false;
constexpr bool kHasMasks = false;
constexpr bool halves_wide_vectors() { return false; }

template <class V>
KERF_INLINE V multiply_add(V a, V b, V c) {
  return a * b + c;
}

template <class V>
KERF_INLINE unsigned equal_lanes(V a, V b) {
  unsigned bits = 0;
  for (int lane = 0; lane < kLanesOf<V>; ++lane) bits |= unsigned{a[lane] == b[lane]} << lane;
  return bits;
}

template <class V>
KERF_INLINE V in_register(V v) {
  return v;
}

}  // namespace kerf::portable

#include "kernel/generic/table.h"

namespace kerf::portable {

constexpr int kVectors = 2, kNr = 4;

template <class T>
void multiply_strip(const Strip<T>& s) {
  constexpr Index kMr = Index{kVectors} * kLanes<T>;
  const DirectGemm<T> p{kMr, kNr, s.k, s.alpha, s.beta, {s.a, 1, kMr}, s.b, {s.c, 1, s.ldc}};
  for (Index i = 0; i < s.tiles * kMr; i += kMr)
    outer_tiles<T, WholeVectors<T, kVectors>, kNr>(p, s.a + i * s.k, s.b.data, s.c + i,
                                                   {kMr, Walk::kDown, 1});
}

constexpr Microkernels<float, kVectors, kNr, 384> kSingle{multiply_strip, multiply_strip};
constexpr Microkernels<double, kVectors, kNr, 256> kDouble{multiply_strip, multiply_strip};

constexpr Tuning kTuning{
#include "kernel/tuning/portable.inc"
};

extern constinit const Context kContext = make_context<kTuning>("portable", kSingle, kDouble);

}  // namespace kerf::portable
