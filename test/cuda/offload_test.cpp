// KERF_DEVICE=cuda on the fake runtime. Kerf reads the variable and complains only once, so each
// test that minds runs in a child.
#include <thread>

#include "cblas.h"
#include "driver/cuda/launch.h"
#include "driver/cuda/loader.h"
#include "driver/cuda/staging.h"
#include "test/cuda/support/host_product.h"
#include "test/cuda/support/on_fake.h"
#include "test/support/child.h"

namespace kerf::test {
namespace {

class Offload : public OnFake {
 protected:
  static constexpr std::size_t kTinyGpu = 192 << 10;

  // What the body writes to stderr, as the whole life of a process.
  template <class Body>
  static void expect_output(const char* device, const std::string& output, Body body) {
    EXPECT_TRUE(passes_in_child([&] {
      setenv("KERF_DEVICE", device, 1);
      testing::internal::CaptureStderr();
      body();
      EXPECT_EQ(testing::internal::GetCapturedStderr(), output);
      EXPECT_EQ(take_faults(), "");
    }));
  }

  template <class T>
  static bool is_right_on_device(HostProduct<T>&& product) {
    multiply_on_device(product.p);
    return product.is_right();
  }

  static bool is_right_by_cblas(int m, int n, int k) {
    const HostProduct<float> product(m, n, k, false, true, 0.5);
    const Product<float>& p = product.p;
    cblas_sgemm(CblasRowMajor, CblasTrans, CblasNoTrans, n, m, k, p.alpha, p.b.data, n + 1,
                p.a.data, m + 1, p.beta, p.c.data, m + 1);
    return product.is_right();
  }

  static bool large_call_is_right() {
    return is_right_by_cblas(kLeastMeanForDevice + 1, kLeastMeanForDevice, kLeastMeanForDevice);
  }
};

TEST_F(Offload, OperandsMayExceedTheGpusMemory) {
  expect_output("cuda", "", [] {
    fake::settings.memory = kTinyGpu;
    for (int variant = 0; variant < 4; ++variant) {
      EXPECT_TRUE(is_right_on_device<double>({150, 101, 203, variant % 2 == 1, variant > 1, 0}));
      EXPECT_TRUE(is_right_on_device<float>({61, 230, 131, variant % 2 == 1, variant > 1, -1}));
    }
    EXPECT_TRUE(is_right_on_device<double>({1, 3, 5000, true, false, 1}));
    EXPECT_LT(fake::record.peak_memory, kTinyGpu / 4);
    EXPECT_GT(fake::record.overlapped_copies, fake::record.launches);
  });
}

TEST_F(Offload, TheCpuFinishesAfterAFailureAtEachCall) {
  const auto attempt = [](int failing_call, bool sticky) {
    fake::reset();
    fake::settings = {
        .memory = kTinyGpu, .failing_call = failing_call, .failure_is_sticky = sticky};
    EXPECT_TRUE(is_right_on_device<double>({41, 40, 37, false, false, 0.5})) << failing_call;
    const int calls = fake::record.calls;
    EXPECT_TRUE(sticky || fake::live_objects() == 0) << "a leak after call " << failing_call;
    EXPECT_EQ(take_faults(), "") << failing_call;
    return calls;
  };
  for (const bool sticky : {false, true}) {
    const std::string reason = sticky ? "some other failure" : "out of memory";
    expect_output("cuda", "kerf: KERF_DEVICE=cuda: " + reason + "; using the CPU\n", [&] {
      int call = 0;
      while (attempt(call, sticky) > call && !HasFailure()) ++call;
      EXPECT_GT(call, 200);
      EXPECT_GE(fake::record.launches, 8);
    });
  }
}

TEST_F(Offload, OnlyLargeCallsGoAndOnlyByChoice) {
  expect_output("CUDA", "", [] {
    EXPECT_TRUE(is_right_by_cblas(200, 200, 200) && is_right_by_cblas(8, 2000, 2000));
    EXPECT_EQ(fake::record.calls, 0);
    EXPECT_TRUE(large_call_is_right());
    EXPECT_GT(fake::record.launches, 0);
  });
  const auto stays_on_cpu = [] {
    EXPECT_TRUE(large_call_is_right() && large_call_is_right());
    EXPECT_EQ(fake::record.calls, 0);
  };
  expect_output("", "", stays_on_cpu);
  expect_output("cpu", "", stays_on_cpu);
  expect_output("gpu", "kerf: KERF_DEVICE=gpu is not cpu or cuda; ignoring it\n", stays_on_cpu);
}

TEST_F(Offload, NoGpuIsSaidOnce) {
  expect_output("cuda",
                "kerf: KERF_DEVICE=cuda: no GPU: the CUDA driver finds none; using the CPU\n", [] {
                  fake::settings.absence = cudaErrorNoDevice;
                  errno = EDOM;
                  EXPECT_TRUE(large_call_is_right() && large_call_is_right());
                  EXPECT_EQ(errno, EDOM);
                });
}

TEST_F(Offload, DoublesStayOffAGpuThatIsSlowAtThem) {
  expect_output("cuda",
                "kerf: KERF_DEVICE=cuda: this GPU is slower than the CPU at dgemm; using the CPU\n",
                [] {
                  fake::settings.kilohertz = 500'000;
                  fake::settings.floats_per_double = 64;
                  EXPECT_EQ(cuda::peak_double_flops(), 6e9);
                  EXPECT_TRUE(is_right_on_device<double>({9, 9, 9, false, false, 0.5}));
                  EXPECT_EQ(fake::record.launches, 0);
                  EXPECT_TRUE(is_right_on_device<float>({9, 9, 9, false, false, 0.5}));
                  EXPECT_EQ(fake::record.launches, 1);
                });
}

TEST_F(Offload, AForkSharesNoPinnedPage) {
  cuda::Staging staging;
  void* block = staging.allocate(1, nullptr);
  const auto is_mapped = [=] { return msync(block, 1, MS_ASYNC) == 0; };
  EXPECT_TRUE(is_mapped());
  EXPECT_TRUE(passes_in_child([&] { EXPECT_FALSE(is_mapped()); }));
  cudaDeviceReset();
}

TEST_F(Offload, AForkedChildUsesTheCpu) {
  expect_output("cuda", "kerf: KERF_DEVICE=cuda: CUDA does not survive a fork; using the CPU\n",
                [] {
                  EXPECT_TRUE(is_right_on_device<float>({9, 9, 9, false, false, 0}));
                  EXPECT_TRUE(passes_in_child([] {
                    const int calls = fake::record.calls;
                    EXPECT_TRUE(is_right_on_device<float>({9, 9, 9, false, false, 0}));
                    EXPECT_EQ(fake::record.calls, calls);
                  }));
                });
}

TEST_F(Offload, TheProgramMayResetTheDeviceOrCaptureAGraph) {
  expect_output("cuda", "", [] {
    EXPECT_TRUE(is_right_on_device<float>({9, 9, 9, false, false, 0}));
    cudaDeviceReset();
    fake::settings.is_capturing = true;
    EXPECT_TRUE(is_right_on_device<float>({9, 9, 9, false, false, 0}));
    EXPECT_EQ(fake::record.launches, 2);
  });
}

TEST_F(Offload, ConcurrentCallersTakeTurns) {
  expect_output("cuda", "", [] {
    fake::settings.memory = kTinyGpu;
    std::jthread callers[4];
    for (int i = 0; i < 4; ++i)
      callers[i] = std::jthread([i] {
        EXPECT_TRUE(is_right_on_device<double>({70 + i, 60, 90, true, true, 1}));
      });
  });
}

}  // namespace
}  // namespace kerf::test
