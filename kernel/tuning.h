// The sizes that a kernel set chooses. They change how results round, so they never follow the
// caches or the thread count.
#pragma once

#include "kernel/index.h"

namespace kerf {

// For the products of one type.
struct Blocking {
  Index lanes;   // Elements in a SIMD vector.
  Index mr, nr;  // The rows and columns of the microkernel's tile.
  Index kc;      // The depth of its packed panels.
};

// Where the recursive algorithms stop and call a kernel. Orders count real numbers, so a complex
// matrix gets half. Tests shrink them, so that small matrices reach every branch.
struct Tuning {
  // trsm and trmm halve a triangle until it has at most this order.
  Index triangle_panel = 128;
  // A B with few rows leaves the panel kernel's lanes idle, so more of the work is left to gemm.
  Index triangle_panel_for_few_rows = 48;
};

}  // namespace kerf
