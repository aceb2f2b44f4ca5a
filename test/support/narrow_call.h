// One gemm call in a narrow type, from its description to its result.
#pragma once

#include <algorithm>
#include <cmath>

#include "test/support/gemm_call.h"

namespace kerf::test {

enum class Kind { kBfloat16, kFloat16, kInt8 };
constexpr Kind kKinds[] = {Kind::kBfloat16, Kind::kFloat16, Kind::kInt8};

struct NarrowCall : GemmCall {
  Kind kind = Kind::kBfloat16;
  bool packs_a = false, packs_b = false;
  int ao = 0, bo = 0;
  CBLAS_OFFSET offsetc = CblasFixOffset;
  bool offsets_c = false;
  bool has_seven_bits = false;  // In its unsigned bytes.
  // Makes the call, in whatever adverse conditions a test wants.
  std::function<void(const std::function<void()>&)> around = [](const auto& call) { call(); };
};

std::ostream& operator<<(std::ostream& out, const NarrowCall& g);

// By the definition of each format.
double value_of(Kind kind, std::uint16_t bits);

// The operands' bits. Integers cover their whole range. Exact floats are small whole numbers.
struct NarrowData {
  Dense<std::uint16_t> a, b;
  Dense<double> c;
  Dense<std::int32_t> co;

  NarrowData(const NarrowCall& g, Values values, unsigned seed = 1);
  Dense<double> answer(const NarrowCall& g) const;
};

Dense<double> run(const NarrowCall& g, const NarrowData& data);
testing::AssertionResult is_right(const NarrowCall& g);

// With these sizes, and all else drawn.
NarrowCall random_narrow_call(int m, int n, int k, std::minstd_rand& random);

// Calls `body` with the set's widening kernels, and again with this CPU's dot instructions if the
// set has those. KERF_TEST_REQUIRE_DOTS fails the test unless it has them all.
void with_and_without_dots(const std::function<void()>& body);

}  // namespace kerf::test
