// Running a job on several threads: the host's if it has some to offer, and otherwise Kerf's own. A
// job is written so that any one thread can finish it, however many others turn up.
#pragma once

#include <atomic>

#include "kernel/index.h"

namespace kerf {

constexpr int kMostThreads = 1024;

// Handing work to a spinning worker and its results back costs a tenth of this if the two cores
// share a cache, and up to half if they do not.
constexpr Index kCyclesWorthSharing = 20'000;

// How many threads a job can use, the caller included, and roughly how long it would take one.
struct Demand {
  int threads;
  Index cycles;
  int shared_limit = 0;  // Of ThreadLimits, if it has been looked up already.

  bool operator==(const Demand&) const = default;
};

// For the child of a fork.
void forget_callers();

// The threads that a job of so many cycles deserves.
Demand demand_for(Index cycles);

// The same for a job that only moves so many bytes.
KERF_INLINE Demand demand_for_traffic(Index bytes) { return demand_for(bytes / 24); }

// Calls work(context, seat) once with seat 0, and on whichever other threads turn up with
// seats from 1. Each call must return only when there is nothing left to claim.
void run_together(Demand demand, void (*work)(void* context, int seat), void* context);

template <class Work>
void run_together(Demand demand, Work work) {
  run_together(
      demand, [](void* context, int seat) { (*static_cast<Work*>(context))(seat); }, &work);
}

void run_tasks(Demand demand, Index count, void (*task)(void* context, Index index, int seat),
               void* context, bool backwards);

// Calls task(index, seat) for every index below `count`. A seat first gets a contiguous share of
// its own, the same in every call, so that it finds its data in its cache. Then it helps the
// others. Each share is taken in order, or backwards.
template <class Task>
KERF_INLINE void for_each_task(Demand demand, Index count, Task task, bool backwards = false) {
  const auto call = [](void* context, Index index, int seat) __attribute__((noinline)) {
    (*static_cast<Task*>(context))(index, seat);
  };
  if (count == 1) return call(&task, 0, 0);
  run_tasks(demand, count, call, &task, backwards);
}

}  // namespace kerf
