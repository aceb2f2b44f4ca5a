// The avx set's narrow types. Its integer instructions are only 16 bytes wide, so it widens floats
// in halves, and multiplies integers with the portable set's kernels.
#include "kernel/x86/avx.h"

#include "kernel/generic/narrow/table.h"

namespace kerf::portable {
extern const NarrowTables kNarrowTables;
}

namespace kerf::avx {

template <class F>
struct InPieces : F {
  KERF_INLINE static Words part(Words words, int which) {
    return join(F::part(low_half(words), which), F::part(high_half(words), which));
  }
};

namespace {

const NarrowKernels& kernels_of(NarrowType type) {
  static constexpr NarrowKernels kByType[] = {
      narrow_kernels<InPieces<Bfloat16>>(kSgemmKernels),
      narrow_kernels<InPieces<Float16InSoftware>>(kSgemmKernels)};
  return is_integer(type) ? portable::kNarrowTables.of(type) : kByType[static_cast<int>(type)];
}

}  // namespace

extern constinit const NarrowTables kNarrowTables = narrow_tables(kernels_of);

}  // namespace kerf::avx
