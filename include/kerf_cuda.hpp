// Device and pinned host buffers that keep their own uses in order across CUDA streams. C++17, and
// all in headers: link the CUDA runtime, and libkerf_cuda only for the products of kerf_cuda.h.
//
// Whatever allocates, resizes, copies or frees takes a stream. If that differs from the buffer's
// last, it is made to wait for the last; the host is not. Before your own work on another stream
// uses data(), call set_stream. A buffer's last stream and its allocator must outlive it, and
// the device that it was made on must be the current one. Streams are told apart by their handles,
// so a buffer that passes between threads must not be on cudaStreamPerThread.
#pragma once

#include <algorithm>
#include <cstring>
#include <type_traits>
#include <utility>

#include "kerf/cuda_allocators.hpp"
#include "kerf_cuda.h"

namespace kerf::cuda {
namespace detail {

// Between two host addresses cudaMemcpyAsync would block, so a host function does the copy.
inline void copy_on_host(void* to, const void* from, std::size_t bytes, cudaStream_t stream) {
  if (detail::is_done(cudaStreamQuery(stream))) {
    std::memcpy(to, from, bytes);
    return;
  }
  struct order {
    void* to;
    const void* from;
    std::size_t bytes;
  };
  const cudaHostFn_t carry_out = [](void* argument) {
    const std::unique_ptr<order> own(static_cast<order*>(argument));
    std::memcpy(own->to, own->from, own->bytes);
  };
  auto* const pending = new order{to, from, bytes};
  const cudaError_t code = cudaLaunchHostFunc(stream, carry_out, pending);
  if (code != cudaSuccess) delete pending;
  detail::check(code);
}

template <bool kAllOnHost, class T>
void copy_elements(T* to, const T* from, std::size_t count, cudaStream_t stream) {
  if (count == 0) return;
  if constexpr (kAllOnHost) return detail::copy_on_host(to, from, count * sizeof(T), stream);
  detail::check(cudaMemcpyAsync(to, from, count * sizeof(T), cudaMemcpyDefault, stream));
}

// New elements are not initialized. An operation that throws leaves the elements as they were.
template <class T, bool kOnHost>
class buffer {
  static_assert(std::is_trivially_copyable_v<T>, "a buffer's elements are copied as bytes");

 public:
  using value_type = T;

  buffer(buffer&& other) noexcept : allocator_(other.allocator_), stream_(other.stream_) {
    swap(other);
  }
  // What this held is freed on its last stream.
  buffer& operator=(buffer&& other) noexcept {
    buffer(std::move(other)).swap(*this);
    return *this;
  }
  ~buffer() {
    if (data_ != nullptr) allocator_->deallocate(data_, capacity_ * sizeof(T), stream_);
  }

  T* data() noexcept { return data_; }
  const T* data() const noexcept { return data_; }
  std::size_t size() const noexcept { return size_; }
  std::size_t capacity() const noexcept { return capacity_; }
  bool empty() const noexcept { return size_ == 0; }
  cudaStream_t stream() const noexcept { return stream_; }

  void set_stream(cudaStream_t stream) {
    if (stream != stream_ && data_ != nullptr)
      detail::check(cudaStreamWaitEvent(stream, event(stream_).get(), 0));
    stream_ = stream;
  }

  // Blocks the host until the last stream's work is done.
  void synchronize() const { detail::check(cudaStreamSynchronize(stream_)); }

  // On growth the elements move, as by a copy on `stream`.
  void reserve(std::size_t capacity, cudaStream_t stream) {
    set_stream(stream);
    if (capacity <= capacity_) return;
    buffer larger(capacity, stream, *allocator_);
    detail::copy_elements<kOnHost>(larger.data_, data_, size_, stream);
    larger.size_ = size_;
    swap(larger);
  }

  void resize(std::size_t size, cudaStream_t stream) {
    reserve(size, stream);
    size_ = size;
  }

  // Keeps the memory.
  void clear() noexcept { size_ = 0; }

  // Frees the memory.
  void release(cudaStream_t stream) {
    set_stream(stream);
    buffer(0, stream, *allocator_).swap(*this);
  }

 protected:
  buffer(std::size_t size, cudaStream_t stream, allocator& source)
      : allocator_(&source), stream_(stream), size_(size), capacity_(size) {
    if (size > PTRDIFF_MAX / sizeof(T)) throw std::length_error("kerf::cuda: buffer is too large");
    if (size != 0) data_ = static_cast<T*>(source.allocate(size * sizeof(T), stream));
  }

 private:
  void swap(buffer& other) noexcept {
    std::swap(allocator_, other.allocator_);
    std::swap(stream_, other.stream_);
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  allocator* allocator_;
  cudaStream_t stream_;
  T* data_ = nullptr;
  std::size_t size_ = 0, capacity_ = 0;
};

}  // namespace detail

// Usable in the order of its stream.
template <class T>
class device_buffer : public detail::buffer<T, false> {
 public:
  device_buffer(std::size_t size, cudaStream_t stream,
                device_allocator& allocator = default_device_allocator())
      : detail::buffer<T, false>(size, stream, allocator) {}
};

// Usable once constructed. After a copy to or from it, synchronize before the host touches it.
template <class T>
class host_buffer : public detail::buffer<T, true> {
 public:
  host_buffer(std::size_t size, cudaStream_t stream,
              host_allocator& allocator = default_host_allocator())
      : detail::buffer<T, true>(size, stream, allocator) {}

  T* begin() noexcept { return this->data(); }
  const T* begin() const noexcept { return this->data(); }
  T* end() noexcept { return this->data() + this->size(); }
  const T* end() const noexcept { return this->data() + this->size(); }
  T& operator[](std::size_t index) noexcept { return this->data()[index]; }
  const T& operator[](std::size_t index) const noexcept { return this->data()[index]; }
};

// Copies `count` elements between buffers of either kind. Both go over to `stream`.
template <class T, bool kToHost, bool kFromHost>
void copy(detail::buffer<T, kToHost>& to, std::size_t to_index, detail::buffer<T, kFromHost>& from,
          std::size_t from_index, std::size_t count, cudaStream_t stream) {
  const auto holds = [count](std::size_t size, std::size_t index) {
    return index <= size && count <= size - index;
  };
  if (!holds(to.size(), to_index) || !holds(from.size(), from_index))
    throw std::out_of_range("kerf::cuda::copy: the range runs past the end of a buffer");
  if (to.data() == from.data() &&
      std::max(to_index, from_index) - std::min(to_index, from_index) < count)
    throw std::invalid_argument("kerf::cuda::copy: the ranges overlap");
  to.set_stream(stream);
  from.set_stream(stream);
  constexpr bool kAllOnHost = kToHost && kFromHost;
  detail::copy_elements<kAllOnHost>(to.data() + to_index, from.data() + from_index, count, stream);
}

// Copies all of `from` to the start of `to`.
template <class T, bool kToHost, bool kFromHost>
void copy(detail::buffer<T, kToHost>& to, detail::buffer<T, kFromHost>& from, cudaStream_t stream) {
  copy(to, 0, from, 0, from.size(), stream);
}

}  // namespace kerf::cuda
