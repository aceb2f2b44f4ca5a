// A binding is one module's import of one of Kerf's names. It gets a route, which stands for the
// name and its provider: the module's slot is rewritten to the route's thunk, so a call needs no
// return address to tell whose it is. The route's first call decides where it leads.
#pragma once

// The assembly needs these too.
#define KERF_MOST_ROUTES 3072
#define KERF_ROUTE_BYTES 128
#if defined(__x86_64__) && !defined(__CET__)
#define KERF_THUNK_BYTES 10
#elif defined(__x86_64__)
#define KERF_THUNK_BYTES 14
#else
#define KERF_THUNK_BYTES 20
#endif

namespace kerf {

// For a thread that is running constructors: binds the modules that have come.
void bind_newcomers();

// Off, every call that has a provider goes there. Turning Kerf on also takes over the slots that
// lead to a provider, so it must then stay loaded. KERF_DISABLE overrides this.
void set_active(bool active);
bool is_active();

}  // namespace kerf
