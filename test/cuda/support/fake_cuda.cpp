// Each function keeps to the least that the CUDA Runtime API's reference promises of it.
#include "test/cuda/support/fake_cuda.h"

#include <sys/mman.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <map>
#include <mutex>
#include <set>
#include <utility>

#include "kerf_cuda.hpp"
#include "kernel/cuda/table.h"

namespace kerf::test::fake {

Settings settings;
Record record;

namespace {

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
} state;

std::recursive_mutex one_call;

cudaError_t fault(const std::string& what) {
  record.faults.push_back(what);
  return cudaErrorInvalidValue;
}

template <class Handle>
Handle new_handle() {
  static char* last = reinterpret_cast<char*>(&state);
  return reinterpret_cast<Handle>(++last);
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

// The host may read pinned memory that no stream may yet write, and write what none may yet use.
void protect_pinned_memory() {
  for (const auto& [start, one] : state.allocations)
    if (one.pinned)
      mprotect(start, one.bytes,
               state.host_function != nullptr || !state.host.follows(one.written) ? PROT_NONE
               : !state.host.follows(one.used)                                    ? PROT_READ
                                               : PROT_READ | PROT_WRITE);
}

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

// A stream's operation follows its earlier ones, and all that the host knows to be finished.
const Clock& enqueue(cudaStream_t stream) {
  if (!state.streams.contains(stream)) fault("a stream is used that does not exist");
  Clock& clock = state.streams[stream];
  clock.join(state.host);
  ++clock[stream];
  return clock;
}

// For the calls that a capture on any thread forbids.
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

Clock everything() {
  Clock all = state.finished;
  for (const auto& [stream, clock] : state.streams) all.join(clock);
  for (const auto& [start, allocation] : state.allocations) all.join(allocation.used);
  return all;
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

// Its addresses are never used again, so that a later use is caught.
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

template <class T>
std::function<void()> bound_kernel(const void* function, void* argument) {
  const auto is_it = [=](const cuda::Kernel<T>& kernel) {
    return reinterpret_cast<const void*>(kernel.function) == function;
  };
  for (const cuda::TileKernels<T>& tile : cuda::tile_kernels<T>())
    for (const cuda::Kernel<T>& kernel :
         {tile.multiply[0][0], tile.multiply[0][1], tile.multiply[1][0], tile.multiply[1][1],
          tile.add_slices})
      if (is_it(kernel))
        return [run = kernel.function, job = *static_cast<cuda::Job<T>*>(argument)] { run(job); };
  return {};
}

template <class Body>
cudaError_t call(Body body) {
  const std::lock_guard lock(one_call);
  if (state.host_function != nullptr) return fault("a host function calls CUDA");
  if (settings.absence != cudaSuccess) return settings.absence;
  if (record.calls++ == settings.failing_call) {
    state.is_broken = settings.failure_is_sticky;
    return state.is_broken ? cudaErrorLaunchFailure : cudaErrorMemoryAllocation;
  }
  if (state.is_broken) return cudaErrorLaunchFailure;
  const cudaError_t code = body();
  protect_pinned_memory();
  return code;
}

// For a call that gives something back. One that fails is not held against its caller as a leak.
template <class Body>
cudaError_t releasing_call(Body body) {
  const std::lock_guard lock(one_call);
  bool done = false;
  const cudaError_t code = call([&] { return done = true, body(); });
  if (!done && !state.is_broken) body();
  return code;
}

}  // namespace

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

using namespace kerf::test::fake;

const char* cudaGetErrorString(cudaError_t code) {
  return code == cudaErrorMemoryAllocation ? "out of memory" : "some other failure";
}

cudaError_t cudaGetLastError() { return cudaSuccess; }

cudaError_t cudaDeviceReset() {
  for (const auto& [start, one] : state.allocations)
    one.registered ? mprotect(start, one.bytes, PROT_READ | PROT_WRITE) : munmap(start, one.bytes);
  state = {};
  return cudaSuccess;
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  const std::lock_guard lock(one_call);
  return std::swap(*mode, state.capture_mode), cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
  return call([&] { return *device = 0, cudaSuccess; });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int /*device*/) {
  return call([&] {
    *value = std::map<cudaDeviceAttr, int>{
        {cudaDevAttrMultiProcessorCount, settings.sms},
        {cudaDevAttrMaxSharedMemoryPerBlockOptin, settings.shared_bytes},
        {cudaDevAttrMemoryPoolsSupported,
         1}}.at(attribute);
    return cudaSuccess;
  });
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  return call(
      [&] { return *total = settings.memory, *free = *total - in_use(false), cudaSuccess; });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  return call([&] { return state.streams[*stream = new_handle<cudaStream_t>()], cudaSuccess; });
}

// It does not wait: the stream's work goes on.
cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return releasing_call(
      [&] { return state.streams.erase(stream) ? cudaSuccess : fault("no such stream"); });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return call([&] { return wait_for(enqueue(stream)); });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return call([&] { return query(state.streams.at(stream)); });
}

// It waits for what the event holds now, whatever becomes of the event.
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  return call([&] { return state.streams.at(stream).join(state.events.at(event)), cudaSuccess; });
}

// Until it is recorded, an event holds no work.
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  return call([&] { return state.events[*event = new_handle<cudaEvent_t>()], cudaSuccess; });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return call([&] {
    ++record.events_recorded;
    state.events.at(event) = enqueue(stream);
    return cudaSuccess;
  });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return call([&] { return query(state.events.at(event)); });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return call([&] { return wait_for(state.events.at(event)); });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return releasing_call(
      [&] { return state.events.erase(event) ? cudaSuccess : fault("no such event"); });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* /*properties*/) {
  return call([&] { return *pool = new_handle<cudaMemPool_t>(), cudaSuccess; });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t /*pool*/, cudaMemPoolAttr /*attribute*/,
                                    void* /*value*/) {
  return call([] { return note_unsafe_call(), cudaSuccess; });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t /*pool*/) {
  return call([] { return cudaSuccess; });
}

cudaError_t cudaMallocFromPoolAsync(void** memory, std::size_t bytes, cudaMemPool_t /*pool*/,
                                    cudaStream_t stream) {
  return call([&] { return allocate(memory, bytes, false, enqueue(stream)); });
}

cudaError_t cudaFreeAsync(void* memory, cudaStream_t stream) {
  return releasing_call(
      [&] { return record.last_freed_on = stream, release(memory, false, enqueue(stream)); });
}

cudaError_t cudaMallocHost(void** memory, std::size_t bytes) {
  return call([&] { return note_unsafe_call(), allocate(memory, bytes, true, state.host); });
}

cudaError_t cudaHostRegister(void* memory, std::size_t bytes, unsigned /*flags*/) {
  return call([&] {
    note_unsafe_call();
    if (allocation_of(memory, 1) != nullptr) return fault("memory is registered twice");
    state.allocations[static_cast<char*>(memory)] = {bytes, true, true, state.host, state.host};
    return cudaSuccess;
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* address) {
  return call([&] {
    const auto* const hit = allocation_of(address, 1);
    attributes->type = hit == nullptr       ? cudaMemoryTypeUnregistered
                       : hit->second.pinned ? cudaMemoryTypeHost
                                            : cudaMemoryTypeDevice;
    return cudaSuccess;
  });
}

// In practice it waits for the device, but that is not promised: so it blocks, and orders nothing.
cudaError_t cudaFreeHost(void* memory) {
  return releasing_call([&] { return ++record.host_waits, release(memory, true, state.host); });
}

// It blocks between two host addresses, and may with pageable memory. The fake has no other.
cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind /*kind*/,
                            cudaStream_t stream) {
  return call([&] {
    auto *const target = allocation_of(to, bytes), *const source = allocation_of(from, bytes);
    if (target == nullptr || source == nullptr) return fault("a copy runs outside any allocation");
    const Clock& when = enqueue(stream);
    note_use(source->second, when, false, "a copy");
    note_use(target->second, when, true, "a copy");
    for (auto* one : {target, source})
      mprotect(one->first, one->second.bytes, PROT_READ | PROT_WRITE);
    std::memcpy(to, from, bytes);
    record.overlapped_copies += !when.follows(state.last_kernel);
    return target->second.pinned && source->second.pinned ? wait_for(when) : cudaSuccess;
  });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* argument) {
  return call([&] {
    state.host_function = &enqueue(stream);
    protect_pinned_memory();
    function(argument);
    state.host_function = nullptr;
    return cudaSuccess;
  });
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute /*attribute*/, int value) {
  return call([&] {
    if (value > settings.shared_bytes) return fault("more shared memory than the GPU has");
    return state.shared_limits[function] = value, cudaSuccess;
  });
}

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                             std::size_t shared_bytes, cudaStream_t stream) {
  return call([&] {
    auto kernel = bound_kernel<float>(function, arguments[0]);
    if (!kernel) kernel = bound_kernel<double>(function, arguments[0]);
    if (grid.x == 0 || int(shared_bytes) > std::max(48 << 10, state.shared_limits[function]))
      return fault("a launch is badly configured");
    std::map<Allocation*, bool> written;
    const auto allows = [&](const void* address, std::size_t bytes, bool writes) {
      auto* const hit = allocation_of(address, bytes);
      if (hit == nullptr || hit->second.pinned) return false;
      written[&hit->second] |= writes;
      return !settings.allows || settings.allows(address, bytes, writes);
    };
    const std::string found = kerf::test::emulator::run(
        {grid.x, block.x, shared_bytes, kernel, allows, settings.backwards, settings.sabotage});
    if (!found.empty()) fault(found);
    state.last_kernel = enqueue(stream);
    for (const auto& [one, writes] : written) note_use(*one, state.last_kernel, writes, "a kernel");
    ++record.launches;
    return cudaSuccess;
  });
}
