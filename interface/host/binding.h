// A binding is one module's import of one of Kerf's names. It gets a route, which stands for the
// name and its provider: the module's slot is rewritten to the route's thunk, so a call needs no
// return address to tell whose it is. The route's first call decides where it leads.
#pragma once

// The assembly needs these too.
#define KERF_MOST_ROUTES 3072
#define KERF_ROUTE_BYTES 128

namespace kerf {

// For a thread that is running constructors: binds the modules that have come.
void bind_newcomers();

// Off, every call that has a provider goes there. Turning Kerf on also takes over the slots that
// lead to a provider, so it must then stay loaded. KERF_DISABLE overrides this.
void set_active(bool active);
bool is_active();

using Watcher = void();
// Calls `watcher` now, and whenever modules have been bound, while no library can come or go.
void watch_modules(Watcher* watcher);
// Whether Kerf computes a call to this address of its own, which a slot holds.
bool serves(const void* entrance);

}  // namespace kerf
