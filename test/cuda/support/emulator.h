// Runs a kernel's own source on the host, with a fiber for each thread.
//
// It is as unkind as the hardware may be. A warp runs all the way to its barrier before the next
// starts. Shared memory starts as NaN, and so is the target of a copy until the wait that covers
// it. It shows nothing of the PTX, of races between blocks, or of speed.
#pragma once

#include <cstddef>
#include <functional>
#include <string>

namespace kerf::test::emulator {

// Faults to plant in whatever runs, to show that they are caught.
struct Sabotage {
  int skipped_barrier = -1;  // Counted from 0 in each thread.
  int skipped_wait = -1;
  bool reads_past_edges = false;  // A copy reads even where it fills with zeros.
};

struct Launch {
  unsigned blocks, threads;
  std::size_t shared_bytes;
  std::function<void()> kernel;
  // Is asked before every access to global memory.
  std::function<bool(const void* address, std::size_t bytes, bool writes)> allows;
  bool backwards;  // The order of blocks, warps and lanes.
  Sabotage sabotage;
};

// Returns the first fault, or nothing.
std::string run(const Launch& launch);

}  // namespace kerf::test::emulator
