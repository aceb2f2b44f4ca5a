// The fixture of tests on the fake runtime.
#pragma once

#include <gmock/gmock.h>

#include "test/cuda/support/fake_cuda.h"

namespace kerf::test {

// A fault that the test does not take for itself fails it.
class OnFake : public testing::Test {
 protected:
  void SetUp() override { fake::reset(); }
  void TearDown() override { EXPECT_THAT(fake::record.faults, testing::IsEmpty()); }

  // All that were found since the last time, a line each.
  static std::string take_faults() {
    std::string all;
    for (const std::string& fault : fake::record.faults) all += fault + "\n";
    fake::record.faults.clear();
    return all;
  }

  static cudaStream_t new_stream() {
    cudaStream_t stream = nullptr;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    return stream;
  }
};

}  // namespace kerf::test
