#include "timing/slots.h"

#include "driver/runtime/host/modules.h"
#include "timing/timers.h"

namespace kerf::timing {
namespace {

bool is_kerf(const Module& module) { return module.find("kerf_version") != nullptr; }

// The module whose function the loader will put in a slot at its first call. Null if that is not
// yet known. Kerf itself fills those that lead to it.
const Module* future_definer(Modules& modules, const Module& importer, const char* symbol) {
  const Module* definer = modules.definer(importer, symbol);
  const Module* deep = modules.deep_provider_of(importer, symbol);
  const bool is_known = definer != nullptr && (deep == nullptr || deep == definer);
  return is_known && !is_kerf(*definer) ? definer : nullptr;
}

// False if the slot must be looked at again later.
bool time_slot(Modules& modules, const Module& importer, const char* symbol, void** slot) {
  const RoutineName routine = symbol[0] != '_' ? routine_in(symbol) : RoutineName{};
  if (routine.is_empty()) return true;
  void* now = __atomic_load_n(slot, __ATOMIC_RELAXED);
  const bool is_unfilled = importer.contains(now) && now != importer.find(symbol);
  const Module* definer = is_unfilled ? future_definer(modules, importer, symbol) : modules.at(now);
  if (definer == nullptr) return !is_unfilled;
  if (definer->contains(&modules)) return true;  // It holds a timer.
  const Owner owner = is_kerf(*definer) ? Owner::kKerf : Owner::kAnother;
  if (owner == Owner::kAnother && !means_the_routine(*definer, symbol, routine)) return true;
  void* function = is_unfilled ? definer->find(symbol) : now;
  // Fortran's common blocks have such names too.
  if (!definer->has_code_at(function)) return true;
  return importer.rewrite(slot, now, timed(function, owner, routine));
}

}  // namespace

// This library has its own list of modules, in which `is_bound` speaks of timers.
void time_new_modules() {
  Modules::hold([](Modules& modules) {
    for (Module& module : modules.ready()) {
      if (module.is_bound) continue;
      module.is_bound = true;
      if (is_kerf(module)) continue;
      module.for_each_import([&](const char* symbol, void** slot) {
        if (!time_slot(modules, module, symbol, slot)) module.is_bound = false;
      });
    }
  });
}

}  // namespace kerf::timing
