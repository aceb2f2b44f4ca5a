// How much arithmetic a call does, for the summary.
#pragma once

#include "interface/errors.h"

namespace kerf {

// What a call's arithmetic depends on.
struct Sizes {
  Index m = -1, n = 0, k = 0, band = 1, count = 1;
  bool on_the_right = false;

  void note(Parameter name, Index value);
};

// By the usual conventions; 0 for a routine that does no arithmetic, or whose sizes are in arrays.
Index flops_of(const Routine& routine, const Sizes& sizes);

}  // namespace kerf
