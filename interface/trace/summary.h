// Where the time went, by routine and by shape. It is printed at exit, or when Kerf is unloaded.
#pragma once

#include "kernel/index.h"

namespace kerf {

// Takes no lock and no memory: shapes beyond a fixed number count only towards their routine.
void add_to_summary(const char* routine, const char* shape, Index flops, std::int64_t nanoseconds);
void print_summary();
// A forked child accounts for its own calls alone.
void clear_summary();

}  // namespace kerf
