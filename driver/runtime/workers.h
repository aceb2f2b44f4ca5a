// Kerf's own threads.
//
// One rule makes them safe: nothing waits for a worker that has not started. A caller offers its
// job to idle workers, does the job itself, and withdraws the offers that nobody took up. So a call
// ends even if threads cannot be created, are lost in a fork, or serve other callers.
//
// Many workers are recruited as a tree: each one that is offered a run of seats takes the first,
// and is the caller of the rest.
#pragma once

#include "driver/runtime/float_modes.h"
#include "driver/runtime/pool.h"

namespace kerf {

struct Job {
  Together* work;
  void* context;
  FloatModes modes;  // The caller's.
  int helpers;       // The most threads that may join the caller.
  bool is_long;      // Beside it, a few system calls cost nothing.
  bool may_wake;     // Whether it is worth waking or starting a thread.
};

// Draws on the first `most_workers` that have the caller's priority. Returns the floating-point
// flags that they raised.
int run_on_workers(const Job& job, int most_workers);

// For the child of a fork, and for unloading.
void forget_workers();
void dismiss_workers();

}  // namespace kerf
