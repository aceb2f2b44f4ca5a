// What the fake runtime knows of the order of work, and of who may touch which memory.
#pragma once

#include <algorithm>
#include <map>

#include "test/cuda/support/fake_cuda.h"

namespace kerf::test::fake {

// How many operations of each stream come before some point.
struct Clock : std::map<cudaStream_t, long> {
  void join(const Clock& other) {
    for (const auto& [stream, count] : other) (*this)[stream] = std::max((*this)[stream], count);
  }
  bool follows(const Clock& other) const {
    return std::ranges::all_of(
        other, [&](auto one) { return contains(one.first) && at(one.first) >= one.second; });
  }
};

struct Allocation {
  std::size_t bytes;
  bool pinned;
  bool registered;      // It is the program's own memory.
  Clock written, used;  // Allocating counts as writing.
};

struct State {
  std::map<char*, Allocation> allocations;
  std::map<cudaStream_t, Clock> streams{{nullptr, {}}};
  std::map<cudaEvent_t, Clock> events;
  std::map<const void*, int> shared_limits;
  Clock host, finished, last_kernel;
  const Clock* host_function = nullptr;  // The one that is running.
  bool is_broken = false;
  cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeGlobal;
};

extern State state;

cudaError_t fault(const std::string& what);
std::pair<char* const, Allocation>* allocation_of(const void* address, std::size_t bytes);
void note_use(Allocation& allocation, const Clock& when, bool writes, const std::string& by);
// The host may read pinned memory that no stream may yet write, and write what none may yet use.
void protect_pinned_memory();
// A stream's operation follows its earlier ones, and all that the host knows to be finished.
const Clock& enqueue(cudaStream_t stream);
// For the calls that a capture on any thread forbids.
void note_unsafe_call();
cudaError_t wait_for(const Clock& clock);
cudaError_t query(const Clock& clock);
std::size_t in_use(bool pinned);
cudaError_t allocate(void** memory, std::size_t bytes, bool pinned, const Clock& when);
// Its addresses are never used again, so that a later use is caught.
cudaError_t release(void* memory, bool pinned, const Clock& when);

}  // namespace kerf::test::fake
