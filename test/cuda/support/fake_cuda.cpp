// Each function keeps to the least that the CUDA Runtime API's reference promises of it.
#include <sys/mman.h>

#include <cstring>
#include <mutex>
#include <utility>

#include "kernel/cuda/table.h"
#include "test/cuda/support/fake_order.h"

namespace kerf::test::fake {
namespace {

std::recursive_mutex one_call;

template <class Handle>
Handle new_handle() {
  static char* last = reinterpret_cast<char*>(&state);
  return reinterpret_cast<Handle>(++last);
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
  return call([&] {
    *device = 0;
    return cudaSuccess;
  });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int /*device*/) {
  return call([&] {
    *value = std::map<cudaDeviceAttr, int>{
        {cudaDevAttrMultiProcessorCount, settings.sms},
        {cudaDevAttrMaxSharedMemoryPerBlockOptin, settings.shared_bytes},
        {cudaDevAttrClockRate, settings.kilohertz},
        {cudaDevAttrSingleToDoublePrecisionPerfRatio, settings.floats_per_double},
        {cudaDevAttrMemoryPoolsSupported,
         1}}.at(attribute);
    return cudaSuccess;
  });
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  return call([&] {
    *total = settings.memory;
    *free = *total - in_use(false);
    return cudaSuccess;
  });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  return call([&] {
    state.streams[*stream = new_handle<cudaStream_t>()];
    return cudaSuccess;
  });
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
  return call([&] {
    state.events[*event = new_handle<cudaEvent_t>()];
    return cudaSuccess;
  });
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
  return call([&] {
    *pool = new_handle<cudaMemPool_t>();
    return cudaSuccess;
  });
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
  return call([&] { return note_unsafe_call(), allocate(memory, bytes, false, enqueue(stream)); });
}

cudaError_t cudaFreeAsync(void* memory, cudaStream_t stream) {
  return releasing_call([&] {
    note_unsafe_call();
    record.last_freed_on = stream;
    return release(memory, false, enqueue(stream));
  });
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
  return releasing_call([&] {
    ++record.host_waits;
    return release(memory, true, state.host);
  });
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
    state.shared_limits[function] = value;
    return cudaSuccess;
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
