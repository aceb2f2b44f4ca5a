// A timer stands between a slot and the function that the slot led to. It times a thread's
// outermost call, and passes the calls within that straight on.
#pragma once

#include "timing/tallies.h"

// The assembly needs these too.
#define KERF_MOST_TIMERS 16384
#define KERF_TIMER_BYTES 128

namespace kerf::timing {

// libkerf's answer to whether it computes a call to this address of its own.
using Serves = int(const void* entrance);

// Once, before any timer is made.
void count_into(Tallies& tallies, Serves* serves);

enum class Owner { kKerf, kAnother };

// The address for a slot to hold in place of `function`, which it stays if the timers have run out.
// Only one thread at a time may ask.
void* timed(void* function, Owner owner, const RoutineName& routine);

}  // namespace kerf::timing
