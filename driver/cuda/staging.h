// The pinned memory through which host operands pass.
#pragma once

#include <sys/mman.h>

#include <vector>

#include "kerf_cuda.hpp"

namespace kerf::cuda {

// Blocks of ordinary memory, kept for good and pinned when they are found not to be. A program may
// reset the device between two calls, which would free memory that CUDA had allocated.
class Staging final : public host_allocator {
 public:
  static constexpr std::size_t kBlockBytes = 8 << 20;

  void* allocate(std::size_t /*bytes*/, cudaStream_t /*stream*/) override {
    if (idle_.empty()) {
      idle_.reserve(++blocks_);
      void* block =
          mmap(nullptr, kBlockBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      if (block == MAP_FAILED) throw std::bad_alloc();
      // Or a write after a fork would move this process to a copy, and leave the GPU the old page.
      if (madvise(block, kBlockBytes, MADV_DONTFORK) != 0) {
        munmap(block, kBlockBytes);
        throw std::bad_alloc();
      }
      idle_.push_back(block);
    }
    void* const block = idle_.back();
    cudaPointerAttributes attributes{};
    detail::check(cudaPointerGetAttributes(&attributes, block));
    if (attributes.type != cudaMemoryTypeHost)
      detail::check(cudaHostRegister(block, kBlockBytes, cudaHostRegisterPortable));
    idle_.pop_back();
    return block;
  }

  // A block whose copies may not have ended is given up.
  void deallocate(void* block, std::size_t /*bytes*/, cudaStream_t stream) noexcept override {
    if (cudaStreamSynchronize(stream) == cudaSuccess) idle_.push_back(block);
  }

 private:
  std::vector<void*> idle_;
  std::size_t blocks_ = 0;
};

}  // namespace kerf::cuda
