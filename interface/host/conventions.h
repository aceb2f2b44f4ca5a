// Who serves a binding. Kerf does only if it knows the caller's convention, which it learns by
// calling the provider that the caller was built for.
#pragma once

#include "driver/runtime/host/library.h"
#include "interface/names.h"

namespace kerf {

struct Binding {
  const Name* name = nullptr;
  Library provider;
  void* function = nullptr;     // The provider's, if it has one.
  bool is_beside_kerf = false;  // The caller was linked with Kerf, and only then with the provider.
  bool kerf_came_late = false;  // It was opened by a program that was already running.
};

enum class Switch { kOn, kOff, kDisabled };

// One of Kerf's two functions, or the provider's.
void* choose_target(const Binding& binding, Switch state);

}  // namespace kerf
