// Running a job on the host's threads: a pool that the program has lent, or its idle OpenMP team.
// Those spin while they wait, so workers of Kerf's own would have to share their cores.
#pragma once

#include <optional>

#include "driver/runtime/workers.h"
#include "kernel/index.h"

namespace kerf {

// As kerf.h describes it.
using ParallelFor = void(void* pool, int count, void (*task)(void* job, int index), void* job);
void lend_pool(ParallelFor* parallel_for, void* pool);
// A pool's threads do not survive a fork.
void forget_lent_pool();

// Returns the floating-point flags that the threads raised; or nothing, with nothing done, if the
// host has none to offer.
std::optional<int> run_on_borrowed_threads(const Job& job, Index cycles);

}  // namespace kerf
