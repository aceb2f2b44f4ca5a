#include "driver/context.h"

#include <strings.h>

#include <algorithm>
#include <cstdlib>

#include "driver/runtime/report.h"

namespace kerf {

constinit std::atomic<const Context*> chosen_context{nullptr};

namespace {

// The set that `name` asks for, in any letter case, or else the best that this CPU runs, with the
// reason in `complaint`. No name asks for the best.
const Context& find_context(const char* name, const char** complaint) {
  const auto all = candidates();
  *complaint = nullptr;
  if (name != nullptr && *name != '\0') {
    const auto named = std::ranges::find_if(
        all, [&](const Candidate& one) { return strcasecmp(one.context->name, name) == 0; });
    if (named != all.end() && named->runs_here()) return *named->context;
    *complaint =
        named == all.end() ? "is not a kernel set of this build" : "cannot run on this CPU";
  }
  return *std::ranges::find_if(all, [](const Candidate& one) { return one.runs_here(); })->context;
}

}  // namespace

// Threads that race here find the same answer, so none waits, and only the first complains.
const Context& choose_context() {
  const char* name = secure_getenv("KERF_ARCH");
  const char* complaint = nullptr;
  const Context& context = find_context(name, &complaint);
  const Context* earlier = nullptr;
  if (!chosen_context.compare_exchange_strong(earlier, &context)) return *earlier;
  if (complaint != nullptr) report("KERF_ARCH=%.40s %s; using %s", name, complaint, context.name);
  return context;
}

Caches caches() {
  static constinit std::atomic<Index> l1{0}, l2{0};
  if (l2.load(std::memory_order_acquire) == 0) {
    const Caches found = read_caches();
    l1.store(found.l1, std::memory_order_relaxed);
    l2.store(found.l2, std::memory_order_release);
  }
  return {l1.load(std::memory_order_relaxed), l2.load(std::memory_order_relaxed)};
}

}  // namespace kerf
