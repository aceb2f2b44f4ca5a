// The context of the kernel set in use, and the caches that it runs over, found at the first call.
#pragma once

#include <atomic>

#include "kernel/sets.h"

namespace kerf {

// Null until the first call. Tests switch sets here.
[[gnu::visibility("hidden")]] extern std::atomic<const Context*> chosen_context;

// Chooses by KERF_ARCH.
[[gnu::cold]] const Context& choose_context();

KERF_INLINE const Context& current_context() {
  const Context* context = chosen_context.load(std::memory_order_relaxed);
  return context != nullptr ? *context : choose_context();
}

Caches caches();

}  // namespace kerf
