// What must hold unless Kerf itself is wrong. Only a build with a sanitizer checks it.
#pragma once

#ifdef KERF_CHECK_INVARIANTS
#undef NDEBUG
#include <cassert>
#define KERF_INVARIANT(condition) assert(condition)
#else
#define KERF_INVARIANT(condition) static_cast<void>(sizeof(condition))
#endif
