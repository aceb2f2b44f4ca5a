// Where the buffers of kerf_cuda.hpp get their memory.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <stdexcept>

namespace kerf::cuda {

// What is thrown when a CUDA call fails.
class error : public std::runtime_error {
 public:
  explicit error(cudaError_t code) : std::runtime_error(cudaGetErrorString(code)), code_(code) {}
  cudaError_t code() const noexcept { return code_; }

 private:
  cudaError_t code_;
};

namespace detail {

inline void check(cudaError_t code) {
  if (code != cudaSuccess) throw error(code);
}

inline bool is_done(cudaError_t query) {
  if (query != cudaErrorNotReady) detail::check(query);
  return query == cudaSuccess;
}

// The work that a stream had been given when this was made.
class event {
 public:
  explicit event(cudaStream_t stream) {
    cudaEvent_t made = nullptr;
    detail::check(cudaEventCreateWithFlags(&made, cudaEventDisableTiming));
    handle_.reset(made);
    detail::check(cudaEventRecord(made, stream));
  }
  cudaEvent_t get() const noexcept { return handle_.get(); }

 private:
  struct destroy {
    void operator()(cudaEvent_t handle) const noexcept { cudaEventDestroy(handle); }
  };
  std::unique_ptr<CUevent_st, destroy> handle_;
};

// While a graph is being captured, some calls are refused and spoil it, even on other streams and
// threads. For as long as this lives, those of this thread are let through. Work on the
// capturing stream itself is still captured.
class outside_capture {
 public:
  outside_capture() noexcept { cudaThreadExchangeStreamCaptureMode(&mode_); }
  outside_capture(const outside_capture&) = delete;
  outside_capture& operator=(const outside_capture&) = delete;
  ~outside_capture() { cudaThreadExchangeStreamCaptureMode(&mode_); }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

class allocator {
 public:
  allocator() = default;
  allocator(const allocator&) = delete;
  allocator& operator=(const allocator&) = delete;
  virtual ~allocator() = default;

  // Throws on failure. `bytes` is not 0.
  virtual void* allocate(std::size_t bytes, cudaStream_t stream) = 0;
  // Work that is already on `stream` may still use the memory.
  virtual void deallocate(void* memory, std::size_t bytes, cudaStream_t stream) noexcept = 0;
};

}  // namespace detail

// Gives device memory that is usable in the order of the stream.
class device_allocator : public detail::allocator {};

// Gives pinned host memory that is usable at once.
class host_allocator : public detail::allocator {};

// A CUDA memory pool for each device, which leaves the program's default pool as it is.
class stream_ordered_allocator final : public device_allocator {
 public:
  // A pool keeps so many free bytes. It gives the rest back whenever a stream is synchronized.
  explicit stream_ordered_allocator(std::uint64_t kept_bytes = std::uint64_t{1} << 30)
      : kept_bytes_(kept_bytes) {}

  void* allocate(std::size_t bytes, cudaStream_t stream) override {
    const detail::outside_capture harmless;
    void* memory = nullptr;
    detail::check(cudaMallocFromPoolAsync(&memory, bytes, current_pool(), stream));
    return memory;
  }

  void deallocate(void* memory, std::size_t /*bytes*/, cudaStream_t stream) noexcept override {
    const detail::outside_capture harmless;
    cudaFreeAsync(memory, stream);
  }

 private:
  struct destroy {
    void operator()(cudaMemPool_t handle) const noexcept { cudaMemPoolDestroy(handle); }
  };
  using pool = std::unique_ptr<CUmemPoolHandle_st, destroy>;

  cudaMemPool_t current_pool() {
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    detail::check(cudaGetDevice(&properties.location.id));
    const std::lock_guard<std::mutex> lock(mutex_);
    pool& known = pools_[properties.location.id];
    if (!known) {
      cudaMemPool_t made = nullptr;
      detail::check(cudaMemPoolCreate(&made, &properties));
      pool fresh(made);
      detail::check(cudaMemPoolSetAttribute(made, cudaMemPoolAttrReleaseThreshold, &kept_bytes_));
      known = std::move(fresh);
    }
    return known.get();
  }

  std::uint64_t kept_bytes_;
  std::mutex mutex_;
  std::map<int, pool> pools_;
};

// cudaFreeHost waits for the whole device. So freed blocks are kept, and each is given out again
// once its stream has passed the point at which it was freed. Call trim before cudaDeviceReset.
class pinned_allocator final : public host_allocator {
 public:
  // Once it keeps more than so many bytes, it trims before it takes a new block.
  explicit pinned_allocator(std::size_t kept_bytes = std::size_t{1} << 30) : limit_(kept_bytes) {}
  ~pinned_allocator() override { trim(); }

  void* allocate(std::size_t bytes, cudaStream_t /*stream*/) override {
    bytes = block_size(bytes);
    void* memory = reuse(bytes);
    if (memory != nullptr) return memory;
    if (kept_bytes() > limit_) trim();
    if (cudaMallocHost(&memory, bytes) == cudaSuccess) return memory;
    cudaGetLastError();  // The program must not find that failure there, if the next try succeeds.
    trim();
    detail::check(cudaMallocHost(&memory, bytes));
    return memory;
  }

  void deallocate(void* memory, std::size_t bytes, cudaStream_t stream) noexcept override {
    try {
      const std::lock_guard<std::mutex> lock(mutex_);
      kept_.emplace(block_size(bytes), block{memory, detail::event(stream)});
    } catch (const std::exception&) {
      if (cudaStreamSynchronize(stream) == cudaSuccess) cudaFreeHost(memory);
    }
  }

  // Frees the blocks that are kept, and waits for their streams to do so.
  void trim() noexcept {
    const std::lock_guard<std::mutex> lock(mutex_);
    for (const auto& [bytes, one] : kept_)
      if (cudaEventSynchronize(one.freed.get()) == cudaSuccess) cudaFreeHost(one.memory);
    kept_.clear();
  }

 private:
  struct block {
    void* memory;
    detail::event freed;
  };

  // Four sizes to each doubling, so that blocks serve again and under a fifth of one is wasted.
  static std::size_t block_size(std::size_t bytes) noexcept {
    std::size_t unit = 4096;
    while (unit < bytes / 8) unit *= 2;
    return (bytes + unit - 1) / unit * unit;
  }

  void* reuse(std::size_t bytes) {
    const std::lock_guard<std::mutex> lock(mutex_);
    for (auto [one, end] = kept_.equal_range(bytes); one != end; ++one)
      if (detail::is_done(cudaEventQuery(one->second.freed.get())))
        return kept_.extract(one).mapped().memory;
    return nullptr;
  }

  std::size_t kept_bytes() {
    const std::lock_guard<std::mutex> lock(mutex_);
    std::size_t total = 0;
    for (const auto& one : kept_) total += one.first;
    return total;
  }

  std::size_t limit_;
  std::mutex mutex_;
  std::multimap<std::size_t, block> kept_;
};

// These two are never destroyed, as a static buffer or another thread may outlive them.
inline stream_ordered_allocator& default_device_allocator() {
  static auto* const instance = new stream_ordered_allocator;
  return *instance;
}

inline pinned_allocator& default_host_allocator() {
  static auto* const instance = new pinned_allocator;
  return *instance;
}

}  // namespace kerf::cuda
