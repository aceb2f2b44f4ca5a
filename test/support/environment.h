// What the tests run on: kernel sets, thread counts, and how much work the machine can bear.
#pragma once

#include <gtest/gtest.h>

#include <complex>
#include <string>

#include "driver/context.h"
#include "kerf.h"

namespace kerf::test {

// Null lets the library choose again.
void use_context(const Context* context);

// KERF_TEST_LIGHT thins out the sweeps, for emulators and instrumented builds.
bool is_light();

// From 2 to 64, by turns.
inline int many_threads(Index turn) {
  constexpr int kCounts[] = {2, 3, 4, 7, 16, 29, 64};
  return kCounts[turn % std::ssize(kCounts)];
}

// Keeps every case at full effort, and about one in `one_in` of them otherwise.
bool is_sampled(int one_in);

// Runs a test on each kernel set. One that the CPU lacks is skipped. If KERF_TEST_REQUIRE names a
// set, the program fails unless some test has run on it.
class OnEverySet : public testing::TestWithParam<Candidate> {
 protected:
  void SetUp() override;
  void TearDown() override;
};

#define KERF_SUITE_ON_EVERY_SET(Suite)                                                           \
  using Suite = ::kerf::test::OnEverySet;                                                        \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(candidates().begin(), candidates().end()), \
                           [](const auto& one) { return std::string(one.param.context->name); })

// Calls body.operator()<T>() for each type, until one fails.
template <class... T, class Body>
void for_types(Body body) {
  ((testing::Test::HasFailure() ? void() : body.template operator()<T>()), ...);
}

template <class Body>
void for_real_types(Body body) {
  for_types<float, double>(body);
}

template <class Body>
void for_complex_types(Body body) {
  for_types<std::complex<float>, std::complex<double>>(body);
}

template <class Body>
void for_all_types(Body body) {
  for_types<float, double, std::complex<float>, std::complex<double>>(body);
}

}  // namespace kerf::test

namespace kerf {
inline void PrintTo(const Candidate& candidate, std::ostream* out) {
  *out << candidate.context->name;
}
}  // namespace kerf
