// The controls of a fake CUDA runtime, which is linked in place of cudart.
//
// Work runs as it is queued, with kernels in the emulator. A vector clock for each stream, and one
// for the host, tell what CUDA would have let run in another order. Nothing counts as finished
// until the host has waited for it or asked. Pinned memory is protected for as long as that is so.
#pragma once

#include <cuda_runtime_api.h>

#include <climits>
#include <functional>
#include <string>
#include <vector>

#include "test/cuda/support/emulator.h"

namespace kerf::test::fake {

struct Settings {
  cudaError_t absence = cudaSuccess;  // What every call returns, if there is no GPU.
  int sms = 3, shared_bytes = 227 << 10;
  int kilohertz = INT_MAX, floats_per_double = 2;  // So that its few SMs outrun any host.
  std::size_t memory = std::size_t{1} << 32, pinned_memory = std::size_t{1} << 32;
  int failing_call = -1;  // Counted from 0.
  bool failure_is_sticky = false;
  bool is_capturing = false;  // Some stream of the program is.
  bool backwards = false;
  emulator::Sabotage sabotage;
  // Narrows what kernels may touch within their allocations.
  std::function<bool(const void* address, std::size_t bytes, bool writes)> allows;
};

struct Record {
  std::vector<std::string> faults;
  int calls = 0, host_waits = 0, events_recorded = 0, launches = 0, pinned_allocations = 0;
  int overlapped_copies = 0;  // Those that need not wait for the last kernel.
  std::size_t peak_memory = 0;
  cudaStream_t last_freed_on = nullptr;
};

extern Settings settings;
extern Record record;

// Starts afresh, with the default allocators emptied.
void reset();
// Lets all the work so far finish, unknown to the host.
void let_time_pass();
// The allocations, streams and events that exist.
int live_objects();

}  // namespace kerf::test::fake
