// Tiles on the diagonal of a triangular C also compute some elements of the other triangle, which
// are thrown away. An overflow among those is not the caller's.
#pragma once

#include "driver/runtime/float_modes.h"

namespace kerf {

// Runs `all`, without traps. In the rare case that it raises a flag that could be seen, the flags
// are put back, and `wanted` repeats the part that counts, to raise its own.
template <class All, class Wanted>
void without_stray_flags(All all, Wanted wanted) {
  FloatModes before;
  before.capture();
  const bool traps = before.traps();
  if (traps) before.adopt();
  all();
  const int fresh = FloatModes::raised() & ~(traps ? 0 : before.flags());
  if (traps || fresh != 0) before.restore();
  // Nearly all arithmetic is inexact, so that flag alone is not worth a repeat.
  if ((fresh & ~FE_INEXACT) != 0) return wanted();
  if (fresh != 0) FloatModes::raise(fresh);
}

}  // namespace kerf
