// The calls and time of each routine, in memory that all the processes of a run share. A call is in
// there as soon as it returns, so it counts however its process ends. Nothing takes a lock.
#pragma once

#include <atomic>
#include <cstdint>

#include "timing/routine_name.h"

namespace kerf::timing {

using Counter = std::atomic<std::uint64_t>;

struct Tally {
  struct Share {
    Counter calls, nanoseconds;
  };

  Counter key;  // The name's hash, or 0 if the tally is free.
  RoutineName routine;
  Share served, not_served;
};

// All zeros is the empty state.
struct Tallies {
  static constexpr std::size_t kMostRoutines = 4096;  // Twice as many as LAPACK has.

  // A file that has no path but in /proc, and goes with its last user. -1 and errno on failure.
  static int create_file(const char* label);
  // Null and errno on failure.
  static Tallies* map(const char* path);
  void unmap();

  // Null if there is no room.
  Tally* of(const RoutineName& routine);

  Counter processes;
  Counter inner_calls;  // Those within another call, which pass a timer and are not counted.
  Counter omissions;    // Slots and calls for which there was no room.
  Tally routines[kMostRoutines];
};

}  // namespace kerf::timing
