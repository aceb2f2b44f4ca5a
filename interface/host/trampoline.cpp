// The assembly that binding.cpp needs. Thunk i passes route i to the route's target.
#include "interface/host/binding.h"
#include "interface/host/thunks.h"

// clang-format off
asm(".pushsection .text\n"
    KERF_TRAMPOLINE("kerf_trampoline", "kerf_resolve")
    KERF_THUNKS("kerf_thunks", "kerf_routes", KERF_MOST_ROUTES, KERF_ROUTE_BYTES)
    ".popsection");
// clang-format on
