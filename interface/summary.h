// Where the time went, by routine and by shape. It is printed at exit, or when Kerf is unloaded.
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

// Takes no lock and no memory: shapes beyond a fixed number count only towards their routine.
void add_to_summary(const Routine& routine, const char* shape, Index flops,
                    std::int64_t nanoseconds);

}  // namespace kerf
