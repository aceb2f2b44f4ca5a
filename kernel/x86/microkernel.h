// Where an x86 set meets its assembly. If the two disagree, the build fails.
#pragma once

#include <cstddef>

#include "kernel/generic/table.h"

#define KERF_STRIP_FIELD(name, field, offset)                       \
  static_assert(offsetof(kerf::Strip<float>, field) == offset &&    \
                    offsetof(kerf::Strip<double>, field) == offset, \
                "the assembly looks for " #field " at " #offset);
#include "kernel/x86/strip_fields.inc"

// Defines `name`, the microkernels of one precision. Their symbols spell out the tile, so one that
// the assembly was not written for does not link.
#define KERF_X86_MICROKERNELS(name, T, prefix, vectors, nr, kc)                       \
  static_assert(vectors == kTileVectors && nr == kTileColumns);                       \
  extern "C" GemmKernels<T>::Microkernel prefix##_##vectors##x##nr##_packed,          \
      prefix##_##vectors##x##nr##_strided;                                            \
  constexpr Microkernels<T, vectors, nr, kc> name{prefix##_##vectors##x##nr##_packed, \
                                                  prefix##_##vectors##x##nr##_strided};
