// The kernel set in use and the caches that it runs over, found at the first call.
#pragma once

#include <atomic>

#include "kernel/sets.h"

namespace kerf {

// Null until the first call. Tests switch sets here.
[[gnu::visibility("hidden")]] extern std::atomic<const KernelSet*> chosen_set;

// The set that `name` asks for, in any letter case, or else the best that this CPU runs, with the
// reason in `complaint`. No name asks for the best.
const KernelSet& find_set(const char* name, const char** complaint);

// Chooses by KERF_ARCH.
[[gnu::cold]] const KernelSet& choose_set();

KERF_INLINE const KernelSet& kernel_set() {
  const KernelSet* set = chosen_set.load(std::memory_order_relaxed);
  return set != nullptr ? *set : choose_set();
}

Caches caches();

}  // namespace kerf
