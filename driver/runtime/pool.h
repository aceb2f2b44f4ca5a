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

// Of so many threads, those that a job deserves if each needs `least_share` cycles of it.
int threads_worth(Index cycles, Index least_share, Index most);

// For threads that are yet to be recruited. The job is worth sharing.
Demand demand_on_pool(Index cycles);

// Calls work(context, seat, seats) once with seat 0, and on whichever other threads turn up, with
// seats from 1 and below `seats`. Those may wait for seat 0, which never waits for them to start.
using Together = void(void* context, int seat, int seats);
void run_together(Demand demand, Together* work, void* context);

template <class Work>
void run_together(Demand demand, Work work) {
  run_together(
      demand,
      [](void* context, int seat, int seats) { (*static_cast<Work*>(context))(seat, seats); },
      &work);
}

}  // namespace kerf
