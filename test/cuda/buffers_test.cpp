// kerf_cuda.hpp on the fake runtime, and that the fake catches what it claims to.
#include <cuda_runtime_api.h>

#include <numeric>

// A program's own helpers, which the header must not find through the type of their argument.
void check(cudaError_t) = delete;
bool is_done(cudaError_t) = delete;

#include "kerf_cuda.hpp"
#include "test/cuda/support/on_fake.h"

namespace kerf::test {
namespace {

using cuda::device_buffer;
using cuda::host_buffer;
using testing::ElementsAre;
using testing::HasSubstr;

static_assert(!std::is_copy_constructible_v<device_buffer<int>> &&
              !std::is_copy_assignable_v<host_buffer<int>> &&
              std::is_nothrow_move_constructible_v<host_buffer<int>> &&
              std::is_nothrow_move_assignable_v<device_buffer<int>>);

class Buffers : public OnFake {
 protected:
  void SetUp() override {
    OnFake::SetUp();
    first = new_stream();
    second = new_stream();
  }

  host_buffer<int> counting(std::size_t size) const {
    host_buffer<int> host(size, first);
    std::iota(host.begin(), host.end(), 1);
    return host;
  }

  template <class Buffer>
  static std::vector<int> contents(Buffer& buffer) {
    host_buffer<int> host(buffer.size(), buffer.stream());
    copy(host, buffer, buffer.stream());
    host.synchronize();
    return {host.begin(), host.end()};
  }

  cudaStream_t first = nullptr, second = nullptr;
};

using Fake = Buffers;

TEST_F(Fake, CatchesUseOnAnUnorderedStream) {
  host_buffer<int> host = counting(4);
  device_buffer<int> device(4, first);
  cudaMemcpyAsync(device.data(), host.data(), 16, cudaMemcpyDefault, second);
  EXPECT_THAT(take_faults(), HasSubstr("a copy is not ordered"));
  device.release(first);
  EXPECT_THAT(take_faults(), HasSubstr("a free is not ordered"));
}

TEST_F(Fake, CatchesUseAfterAFree) {
  device_buffer<int> from(4, first), to(4, first);
  const int* stale = from.data();
  from.release(first);
  cudaMemcpyAsync(to.data(), stale, 16, cudaMemcpyDefault, first);
  EXPECT_THAT(take_faults(), HasSubstr("outside any allocation"));
}

TEST_F(Fake, CatchesTheHostTouchingPinnedMemoryTooSoon) {
  host_buffer<int> host = counting(4);
  device_buffer<int> device(4, first);
  volatile int* element = host.data();
  copy(device, host, first);
  EXPECT_EQ(+*element, 1);
  EXPECT_EQ(take_faults(), "");
  *element = 2;
  EXPECT_THAT(take_faults(), HasSubstr("the host touches"));
  copy(host, device, first);
  fake::let_time_pass();
  EXPECT_EQ(+*element, 1);
  EXPECT_THAT(take_faults(), HasSubstr("the host touches"));
}

TEST_F(Fake, CatchesPinnedMemoryFreedTooSoon) {
  void* pinned = nullptr;
  cudaMallocHost(&pinned, 16);
  device_buffer<int> device(4, first);
  cudaMemcpyAsync(device.data(), pinned, 16, cudaMemcpyDefault, first);
  cudaFreeHost(pinned);
  EXPECT_THAT(take_faults(), HasSubstr("a free is not ordered"));
}

TEST_F(Fake, CatchesBlockingAndCallsFromAHostFunction) {
  host_buffer<int> from = counting(4), to(4, first);
  cudaMemcpyAsync(to.data(), from.data(), 16, cudaMemcpyDefault, first);
  cudaStreamSynchronize(first);
  EXPECT_EQ(fake::record.host_waits, 2);
  cudaLaunchHostFunc(
      first, [](void*) { cudaStreamSynchronize(nullptr); }, nullptr);
  EXPECT_THAT(take_faults(), HasSubstr("a host function calls CUDA"));
}

TEST_F(Buffers, TheSameStreamCostsNoEvent) {
  host_buffer<int> host = counting(4);
  device_buffer<int> device(4, first);
  copy(device, host, first);
  device.resize(100, first);
  device.set_stream(first);
  device.release(first);
  EXPECT_EQ(fake::record.events_recorded, 0);
  EXPECT_EQ(device.data(), nullptr);
}

TEST_F(Buffers, EveryOperationMayChangeStreamAndNoneBlocks) {
  host_buffer<int> host = counting(3), back(3, first), other(3, first);
  device_buffer<int> device(3, first), spare(3, first);
  copy(device, host, second);
  EXPECT_EQ(fake::record.events_recorded, 2);
  device.reserve(5000, first);
  copy(spare, device, second);
  device.release(first);
  copy(back, spare, first);
  back.reserve(5000, second);
  copy(other, back, first);
  host.release(first);
  EXPECT_EQ(fake::record.host_waits, 0);
  other.synchronize();
  EXPECT_THAT(std::vector(other.begin(), other.end()), ElementsAre(1, 2, 3));
}

TEST_F(Buffers, TheDestructorFreesOnTheLastStream) {
  {
    host_buffer<int> host = counting(4);
    device_buffer<int> device(4, first);
    copy(device, host, second);
  }
  EXPECT_EQ(fake::record.last_freed_on, second);
  EXPECT_EQ(fake::record.host_waits, 0);
}

TEST_F(Buffers, PinnedMemoryServesAgainOnlyOnceItsCopiesAreDone) {
  device_buffer<int> device(4, first);
  const auto upload = [&] {
    host_buffer<int> host = counting(4);
    copy(device, host, first);
  };
  upload();
  upload();
  EXPECT_EQ(fake::record.pinned_allocations, 2);
  fake::let_time_pass();
  upload();
  EXPECT_EQ(fake::record.pinned_allocations, 2);
  EXPECT_EQ(fake::record.host_waits, 0);
}

TEST_F(Buffers, KeptPinnedMemoryGivesWayWhenNoMoreIsLeft) {
  fake::settings.pinned_memory = 3 << 20;
  host_buffer<char>(2 << 20, first).clear();
  EXPECT_EQ(host_buffer<char>(3 << 20, first).size(), 3 << 20);
  EXPECT_THROW(host_buffer<char>(4 << 20, first), cuda::error);
}

TEST_F(Buffers, KeptPinnedMemoryHasALimit) {
  cuda::pinned_allocator allocator(20 << 10);
  host_buffer<char> growing(0, first, allocator);
  const int before = fake::live_objects();
  for (int pages = 1; pages <= 40; ++pages) growing.resize(pages << 12, first);
  EXPECT_EQ(fake::live_objects(), before + 3) << "its own block, and the last with its event";
}

TEST_F(Buffers, ANewPoolSpoilsNoCapture) {
  fake::settings.is_capturing = true;
  cuda::stream_ordered_allocator allocator;
  EXPECT_EQ(device_buffer<int>(1, first, allocator).size(), 1);
  EXPECT_EQ(take_faults(), "");
  cudaStreamSynchronize(first);
  EXPECT_THAT(take_faults(), HasSubstr("spoils the capture"));
}

TEST_F(Buffers, AnIdleHostBufferIsUsableAsSoonAsItHasGrown) {
  host_buffer<int> host = counting(2);
  host.resize(5000, first);
  host[4999] = 7;
  EXPECT_EQ(host[1] + host[4999], 9);
}

TEST_F(Buffers, ResizingKeepsElementsAndShrinkingKeepsMemory) {
  host_buffer<int> host = counting(4);
  device_buffer<int> device(4, first);
  copy(device, host, first);
  device.resize(6, second);
  copy(device, 4, device, 1, 2, first);
  EXPECT_THAT(contents(device), ElementsAre(1, 2, 3, 4, 2, 3));
  const int* memory = device.data();
  device.resize(2, first);
  EXPECT_THAT(contents(device), ElementsAre(1, 2));
  device.clear();
  EXPECT_TRUE(device.empty());
  EXPECT_EQ(device.capacity(), 6);
  EXPECT_EQ(device.data(), memory);
}

TEST_F(Buffers, AFailureLeavesTheElementsAsTheyWere) {
  const auto grow_through_failures = [&](auto buffer) {
    host_buffer<int> host = counting(3);
    copy(buffer, host, first);
    int failures = 0;
    for (; buffer.size() == 3; ++failures) {
      EXPECT_THAT(contents(buffer), ElementsAre(1, 2, 3));
      buffer.set_stream(first);
      fake::settings.failing_call = fake::record.calls + failures;
      try {
        buffer.resize(5000, second);
      } catch (const cuda::error& error) {
        EXPECT_EQ(error.code(), cudaErrorMemoryAllocation);
      }
      // A failure that was ridden out is no reason to stop short of the last call.
      if (buffer.size() != 3 && fake::record.calls > fake::settings.failing_call) {
        buffer.resize(3, second);
        decltype(buffer) small(3, first);
        copy(small, buffer, first);
        buffer = std::move(small);
      }
      fake::settings.failing_call = -1;
    }
    EXPECT_GE(failures, 7);
  };
  grow_through_failures(device_buffer<int>(3, first));
  grow_through_failures(host_buffer<int>(3, first));
}

TEST_F(Buffers, BadSizesAreRefused) {
  device_buffer<int> small(2, first), large(4, first);
  EXPECT_THROW(copy(small, large, first), std::out_of_range);
  EXPECT_THROW(copy(large, SIZE_MAX, small, 0, 2, first), std::out_of_range);
  EXPECT_THROW(copy(large, 1, large, 0, 2, first), std::invalid_argument);
  EXPECT_THROW(large.resize(SIZE_MAX / 2, first), std::length_error);
}

TEST_F(Buffers, AnAllocatorOfOnesOwnSeesEachBlockComeAndGo) {
  struct Logging : cuda::device_allocator {
    void* allocate(std::size_t bytes, cudaStream_t stream) override {
      log.emplace_back(bytes, stream);
      return inner.allocate(bytes, stream);
    }
    void deallocate(void* memory, std::size_t bytes, cudaStream_t stream) noexcept override {
      log.emplace_back(-static_cast<int>(bytes), stream);
      inner.deallocate(memory, bytes, stream);
    }
    cuda::stream_ordered_allocator inner;
    std::vector<std::pair<int, cudaStream_t>> log;
  } allocator;
  {
    device_buffer<int> one(1, first, allocator), two(2, second, allocator);
    device_buffer<int> moved(std::move(one));
    two = std::move(moved);
    two.resize(3, first);
  }
  using testing::Pair;
  EXPECT_THAT(allocator.log, ElementsAre(Pair(4, first), Pair(8, second), Pair(-8, second),
                                         Pair(12, first), Pair(-4, first), Pair(-12, first)));
}

}  // namespace
}  // namespace kerf::test
