#include "test/cuda/support/fake_order.h"

#include <sys/mman.h>

#include <csignal>
#include <cstring>

#include "kerf_cuda.hpp"

namespace kerf::test::fake {

Settings settings;
Record record;
State state;

namespace {

void on_protection_fault(int /*signal*/, siginfo_t* info, void* /*context*/) {
  auto* const hit = allocation_of(info->si_addr, 1);
  if (hit == nullptr) return void(std::signal(SIGSEGV, SIG_DFL));
  if (state.host_function != nullptr) {
    note_use(hit->second, *state.host_function, true, "a host function");
  } else {
    fault("the host touches pinned memory that a stream may be using");
  }
  mprotect(hit->first, hit->second.bytes, PROT_READ | PROT_WRITE);
}

Clock everything() {
  Clock all = state.finished;
  for (const auto& [stream, clock] : state.streams) all.join(clock);
  for (const auto& [start, allocation] : state.allocations) all.join(allocation.used);
  return all;
}

}  // namespace

cudaError_t fault(const std::string& what) {
  record.faults.push_back(what);
  return cudaErrorInvalidValue;
}

std::pair<char* const, Allocation>* allocation_of(const void* address, std::size_t bytes) {
  char* const start = static_cast<char*>(const_cast<void*>(address));
  auto after = state.allocations.upper_bound(start);
  if (after == state.allocations.begin()) return nullptr;
  --after;
  return start + bytes <= after->first + after->second.bytes ? &*after : nullptr;
}

void note_use(Allocation& allocation, const Clock& when, bool writes, const std::string& by) {
  if (!when.follows(writes ? allocation.used : allocation.written))
    fault(by + " is not ordered after an earlier use of its memory");
  allocation.used.join(when);
  if (writes) allocation.written.join(when);
}

void protect_pinned_memory() {
  for (const auto& [start, one] : state.allocations)
    if (one.pinned)
      mprotect(start, one.bytes,
               state.host_function != nullptr || !state.host.follows(one.written) ? PROT_NONE
               : !state.host.follows(one.used)                                    ? PROT_READ
                                               : PROT_READ | PROT_WRITE);
}

const Clock& enqueue(cudaStream_t stream) {
  if (!state.streams.contains(stream)) fault("a stream is used that does not exist");
  Clock& clock = state.streams[stream];
  clock.join(state.host);
  ++clock[stream];
  return clock;
}

void note_unsafe_call() {
  if (settings.is_capturing && state.capture_mode != cudaStreamCaptureModeRelaxed)
    fault("a call spoils the capture of a graph");
}

cudaError_t wait_for(const Clock& clock) {
  note_unsafe_call();
  ++record.host_waits;
  state.host.join(clock);
  return cudaSuccess;
}

cudaError_t query(const Clock& clock) {
  note_unsafe_call();
  state.finished.join(state.host);
  if (!state.finished.follows(clock)) return cudaErrorNotReady;
  state.host.join(clock);
  return cudaSuccess;
}

std::size_t in_use(bool pinned) {
  std::size_t bytes = 0;
  for (const auto& [start, one] : state.allocations) bytes += one.pinned == pinned ? one.bytes : 0;
  return bytes;
}

cudaError_t allocate(void** memory, std::size_t bytes, bool pinned, const Clock& when) {
  if (in_use(pinned) + bytes > (pinned ? settings.pinned_memory : settings.memory))
    return cudaErrorMemoryAllocation;
  *memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  std::memset(*memory, 0xff, bytes);
  state.allocations[static_cast<char*>(*memory)] = {bytes, pinned, false, when, when};
  record.peak_memory = std::max(record.peak_memory, in_use(false));
  record.pinned_allocations += pinned;
  return cudaSuccess;
}

cudaError_t release(void* memory, bool pinned, const Clock& when) {
  const auto found = state.allocations.find(static_cast<char*>(memory));
  if (found == state.allocations.end() || found->second.pinned != pinned)
    return fault("memory is freed that was not so allocated");
  note_use(found->second, when, true, "a free");
  mprotect(memory, found->second.bytes, PROT_NONE);
  madvise(memory, found->second.bytes, MADV_DONTNEED);
  state.allocations.erase(found);
  return cudaSuccess;
}

void reset() {
  settings = {};
  state.is_broken = false;
  cuda::default_host_allocator().trim();
  cudaDeviceReset();
  record = {};
  struct sigaction action {};
  action.sa_sigaction = on_protection_fault;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGSEGV, &action, nullptr);
}

void let_time_pass() { state.finished = everything(); }

int live_objects() {
  const auto is_cudas = [](const auto& one) { return !one.second.registered; };
  return std::ranges::count_if(state.allocations, is_cudas) + state.streams.size() - 1 +
         state.events.size();
}

}  // namespace kerf::test::fake
