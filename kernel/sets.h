// The kernel sets in this build, and what the CPU offers them.
#pragma once

#include <span>

#include "kernel/context.h"

namespace kerf {

struct Candidate {
  const Context* context;
  bool (*runs_here)();
};

// Best first. The last runs everywhere.
std::span<const Candidate> candidates();

// Data cache sizes in bytes, per core.
struct Caches {
  Index l1 = 32 << 10;
  Index l2 = 256 << 10;
};

Caches read_caches();

}  // namespace kerf
