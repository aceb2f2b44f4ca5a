#include "test/support/environment.h"

#include <cstdlib>
#include <random>

#include "interface/trace/trace.h"

namespace kerf::test {

void use_set(const KernelSet* set) {
  chosen_set = set;
  untraced_set = nullptr;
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
  const std::string name = GetParam().set->name;
  if (!GetParam().runs_here()) {
    const char* required = std::getenv("KERF_TEST_REQUIRE");
    ASSERT_FALSE(required != nullptr && name == required) << "this CPU cannot run " << name;
    GTEST_SKIP() << "this CPU cannot run " << name;
  }
  use_set(GetParam().set);
  kerf_set_num_threads(1);
}

void OnEverySet::TearDown() {
  use_set(nullptr);
  kerf_set_num_threads(0);
}

}  // namespace kerf::test
