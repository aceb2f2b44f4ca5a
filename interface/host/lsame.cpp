// Weak, and alone in its object file: LAPACK and its testers bring their own.
#include <cstdint>

namespace {

char upper_case(char letter) {
  return letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

// The result is right as a LOGICAL of either size.
[[gnu::weak]] std::int64_t lsame_(const char* a, const char* b) {
  return upper_case(*a) == upper_case(*b) ? 1 : 0;
}
[[gnu::weak, gnu::alias("lsame_")]] std::int64_t lsame_64_(const char* a, const char* b);
}
#pragma GCC visibility pop
