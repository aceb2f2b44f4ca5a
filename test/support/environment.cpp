#include "test/support/environment.h"

#include <cstdlib>
#include <random>

#include "driver/runtime/pool.h"
#include "driver/runtime/thread_count.h"
#include "interface/trace/trace.h"

namespace kerf::test {
namespace {

const char* const kRequiredSet = std::getenv("KERF_TEST_REQUIRE");
bool ran_on_required_set = false;

// This also catches a misspelt name, and a filter that matches nothing.
struct RequiredSet : testing::EmptyTestEventListener {
  void OnTestProgramEnd(const testing::UnitTest& /*all*/) override {
    if (kRequiredSet == nullptr || ran_on_required_set) return;
    std::printf("KERF_TEST_REQUIRE: no test ran on %s\n", kRequiredSet);
    std::exit(1);
  }
};

// Work is divided as on a large machine, whatever this one is.
[[maybe_unused]] const int kAllowed = threads_always_allowed.exchange(kMostThreads);

[[maybe_unused]] const bool kListening =
    (testing::UnitTest::GetInstance()->listeners().Append(new RequiredSet), true);

}  // namespace

void use_context(const Context* context) {
  chosen_context = context;
  untraced_context = nullptr;
}

bool is_light() {
  static const bool light = std::getenv("KERF_TEST_LIGHT") != nullptr;
  return light;
}

bool is_sampled(int one_in) {
  static std::minstd_rand random;
  return !is_light() || random() % one_in == 0;
}

void OnEverySet::SetUp() {
  const std::string name = GetParam().context->name;
  const bool required = kRequiredSet != nullptr && name == kRequiredSet;
  if (!GetParam().runs_here()) {
    // ctest takes the second message for a skip, whatever else has happened.
    ASSERT_FALSE(required) << name << " is required, and is missing from this CPU";
    GTEST_SKIP() << "this CPU cannot run " << name;
  }
  ran_on_required_set |= required;
  use_context(GetParam().context);
  kerf_set_num_threads(1);
}

void OnEverySet::TearDown() {
  use_context(nullptr);
  kerf_set_num_threads(0);
}

}  // namespace kerf::test
