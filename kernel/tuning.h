// The numbers that a kernel set chooses. Many change how results round, so they never follow the
// machine or the thread count.
#pragma once

#include "kernel/index.h"

namespace kerf {

// For the products of one type.
struct Blocking {
  Index lanes;   // Elements in a SIMD vector.
  Index mr, nr;  // The rows and columns of the microkernel's tile.
  Index kc;      // The depth of its packed panels.
};

// Each set overrides a few, in tuning/. Tests shrink them, so that small matrices reach each branch.
struct Tuning {
#define KERF_TUNED(name, usual, calls, least, most) Index name = usual;
#include "kernel/tuning/fields.inc"
#undef KERF_TUNED
};

}  // namespace kerf
