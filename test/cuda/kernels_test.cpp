// The kernels' own source in the emulator, and the functions of kerf_cuda.h above it.
#include <cmath>

#include "kerf_cuda.hpp"
#include "test/cuda/support/cases.h"
#include "test/cuda/support/on_fake.h"

namespace kerf::test {
namespace {

using testing::HasSubstr;

template <class T>
class GpuKernels : public OnFake {
 protected:
  static std::string trouble_with(const Case& one) {
    const std::string wrong = run_case<T>(one, &fake::settings.allows);
    return take_faults() + wrong;
  }

  static std::string trouble_in_either_order(const Case& one) {
    std::string trouble;
    for (const bool backwards : {false, true}) {
      fake::settings.backwards = backwards;
      trouble += trouble_with(one);
    }
    return trouble;
  }

  static int tiles() { return cuda::tile_kernels<T>().size(); }
  static const cuda::Tiling& tiling(int tile) { return cuda::tile_kernels<T>()[tile].tiling; }

  // It goes once round the ring of stages.
  static Case deep_case(int tile) {
    const cuda::Tiling& t = tiling(tile);
    return {.m = t.rows, .n = t.columns, .k = (t.stages + 1) * t.depth, .tile = tile};
  }

  static kerf_cuda_status square(int n, T alpha, const T* a, T beta, T* c, cudaStream_t stream) {
    return gpu_gemm<T>(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n, alpha, a, n, a, n, beta,
                       c, n, stream);
  }
};

using RealTypes = testing::Types<float, double>;
TYPED_TEST_SUITE(GpuKernels, RealTypes);

TYPED_TEST(GpuKernels, EveryVariantIsExactAndInBounds) {
  for (int tile = 0; tile < this->tiles(); ++tile) {
    for (const Case& one : cases_for_tile(tile, this->tiling(tile))) {
      // With one panel and one tile, the order of warps is only sampled.
      fake::settings.backwards = one.m % 2 == 0;
      const bool is_tail = one.k <= this->tiling(tile).depth;
      ASSERT_EQ(is_tail ? this->trouble_with(one) : this->trouble_in_either_order(one), "")
          << one.describe();
    }
  }
}

TYPED_TEST(GpuKernels, PublicCallsAreExactAndInBounds) {
  for (const Case& one : random_cases(300, 200)) {
    fake::settings.sms = 1 + one.k % 7;
    fake::settings.shared_bytes = one.n % 2 == 0 ? 99 << 10 : 227 << 10;
    ASSERT_EQ(this->trouble_with(one), "") << one.describe();
  }
}

TYPED_TEST(GpuKernels, KeepEveryBit) { EXPECT_TRUE(keeps_every_bit<TypeParam>()); }

TYPED_TEST(GpuKernels, APlantedMissingBarrierIsCaught) {
  for (int tile = 0; tile < this->tiles(); ++tile) {
    // The first, one in the main loop, and the last.
    for (const int barrier : {0, 1, this->tiling(tile).stages + 3}) {
      fake::settings.sabotage.skipped_barrier = barrier;
      EXPECT_THAT(this->trouble_in_either_order(this->deep_case(tile)), HasSubstr(", not "))
          << "tile " << tile << ", barrier " << barrier;
    }
  }
}

TYPED_TEST(GpuKernels, APlantedMissingWaitIsCaught) {
  for (int tile = 0; tile < this->tiles(); ++tile) {
    for (const int wait : {0, 2}) {
      fake::settings.sabotage.skipped_wait = wait;
      EXPECT_THAT(this->trouble_with(this->deep_case(tile)), HasSubstr("nan")) << "tile " << tile;
    }
  }
}

// It first reads padding, inside the allocation, and changes no result.
TYPED_TEST(GpuKernels, APlantedOverReadIsCaught) {
  fake::settings.sabotage.reads_past_edges = true;
  for (int tile = 0; tile < this->tiles(); ++tile)
    EXPECT_THAT(this->trouble_with({.m = this->tiling(tile).rows - 4,
                                    .n = this->tiling(tile).columns,
                                    .k = this->tiling(tile).depth,
                                    .padding = 4,
                                    .tile = tile}),
                HasSubstr("a read out of bounds"));
}

TYPED_TEST(GpuKernels, WithAlphaZeroCIsOnlyScaled) {
  using T = TypeParam;
  cuda::host_buffer<T> host(4, nullptr);
  cuda::device_buffer<T> c(4, nullptr);
  const auto scaled_by = [&](T beta) {
    std::ranges::copy(std::array<T, 4>{-0.0, 0, 3, INFINITY}, host.begin());
    copy(c, host, nullptr);
    EXPECT_EQ(this->square(2, 0, nullptr, beta, c.data(), nullptr).code, KERF_CUDA_SUCCESS);
    copy(host, c, nullptr);
    host.synchronize();
    return testing::PrintToString(std::vector<T>(host.begin(), host.end()));
  };
  EXPECT_EQ(scaled_by(1), "{ -0, 0, 3, inf }");
  EXPECT_EQ(fake::record.launches, 0);
  EXPECT_EQ(scaled_by(-2), "{ 0, -0, -6, -inf }");
  EXPECT_EQ(scaled_by(0), "{ 0, 0, 0, 0 }");
}

TYPED_TEST(GpuKernels, ACallStaysOnItsStreamNeverBlocksAndSpoilsNoCapture) {
  using T = TypeParam;
  constexpr int kDepth = 4000;
  cudaStream_t stream = this->new_stream();
  cuda::device_buffer<T> a(kDepth * 8, stream), c(64, stream);
  const auto long_sum = [&] {
    return gpu_gemm<T>(CblasColMajor, CblasNoTrans, CblasTrans, 8, 8, kDepth, 1, a.data(), 8,
                       a.data(), 8, 0, c.data(), 8, stream);
  };
  const int before = fake::record.calls;
  fake::settings.is_capturing = true;
  EXPECT_STREQ(long_sum().message, "success");
  EXPECT_EQ(fake::record.last_freed_on, stream) << "or a graph would keep the slices' memory";
  EXPECT_EQ(fake::record.launches, 2) << "k should be cut into slices";
  EXPECT_EQ(fake::record.host_waits, 0);

  // Whichever call fails, the status says so and the workspace goes back. The last is its free.
  const int objects = fake::live_objects(), again = fake::record.calls;
  long_sum();
  const int calls = fake::record.calls - again;
  ASSERT_LE(calls, again - before);
  for (int call = 0; call < calls - 1; ++call) {
    fake::settings.failing_call = fake::record.calls + call;
    const kerf_cuda_status status = long_sum();
    EXPECT_EQ(status.code, KERF_CUDA_ERROR);
    EXPECT_EQ(status.detail, cudaErrorMemoryAllocation);
    EXPECT_STREQ(status.message, "out of memory");
    EXPECT_EQ(fake::live_objects(), objects);
  }
}

TYPED_TEST(GpuKernels, NoGpuIsAStatusOfItsOwn) {
  TypeParam element = 0;
  for (const cudaError_t absence : {cudaErrorStubLibrary, cudaErrorInsufficientDriver,
                                    cudaErrorNoDevice, cudaErrorNoKernelImageForDevice}) {
    fake::settings.absence = absence;
    const kerf_cuda_status status = this->square(1, 1, &element, 0, &element, nullptr);
    EXPECT_EQ(status.code, KERF_CUDA_NO_GPU);
    EXPECT_EQ(status.detail, absence);
    EXPECT_THAT(status.message, testing::StartsWith("no GPU"));
  }
}

TYPED_TEST(GpuKernels, ABadArgumentIsNamedAndNothingIsQueued) {
  using T = TypeParam;
  T memory[2] = {};
  T* const askew = reinterpret_cast<T*>(reinterpret_cast<char*>(memory) + 1);
  const char* const names[] = {"", "layout", "transa", "transb",  "m",         "n",   "k",
                               "", "a",      "lda",    "stridea", "b",         "ldb", "strideb",
                               "", "c",      "ldc",    "stridec", "batch_size"};
  for (int position = 1; position < std::ssize(names); ++position) {
    if (*names[position] == '\0') continue;
    const auto at = [=](int own, auto good, auto bad) { return own == position ? bad : good; };
    const kerf_cuda_status status =
        gpu_gemm<T>(at(1, CblasRowMajor, CBLAS_LAYOUT{}), at(2, CblasNoTrans, CBLAS_TRANSPOSE{}),
                    at(3, CblasNoTrans, CBLAS_TRANSPOSE{}), at(4, 2, -1), at(5, 3, -1),
                    at(6, 4, -1), 1, at(8, +memory, nullptr), at(9, 4, 3), at(10, 0, -1),
                    at(11, +memory, askew), at(12, 3, 2), at(13, 0, -1), 0,
                    at(15, +memory, nullptr), at(16, 3, 2), at(17, 6, 5), at(18, 2, -1), nullptr);
    EXPECT_EQ(status.code, KERF_CUDA_BAD_ARGUMENT);
    EXPECT_EQ(status.detail, position);
    EXPECT_THAT(status.message, testing::StartsWith(names[position] + std::string(" ")));
  }
  EXPECT_EQ(this->square(1, 1, memory, 0, nullptr, nullptr).detail, 13);
  // As on the CPU, an operand with no rows may have a leading dimension of 0.
  EXPECT_EQ(this->square(0, 1, nullptr, 0, nullptr, nullptr).code, KERF_CUDA_SUCCESS);
  EXPECT_EQ(fake::record.calls, 0);
}

}  // namespace
}  // namespace kerf::test
