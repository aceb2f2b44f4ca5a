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

const IntegerKernels& integer_kernels(NarrowType type) {
  return portable::kNarrowTables.of_integers(type);
}

}  // namespace

extern constinit const NarrowTables kNarrowTables = narrow_tables(
    widening_floats<InPieces<Bfloat16>, InPieces<Float16InSoftware>>, integer_kernels);

}  // namespace kerf::avx
