// Weak, and alone in its object file: LAPACK and its testers bring their own.
#include <cstdint>

#pragma GCC visibility push(default)
extern "C" {

// The result is right as a LOGICAL of either size.
[[gnu::weak]] std::int64_t lsame_(const char* a, const char* b) {
  // LAPACK calls this more than anything else, and most often the letters differ by more than case.
  constexpr int kCaseBit = 'a' - 'A';
  if ((*a ^ *b) != kCaseBit) [[likely]]
    return *a == *b ? 1 : 0;
  const int lower = *a | kCaseBit;
  return lower >= 'a' && lower <= 'z' ? 1 : 0;
}
[[gnu::weak, gnu::alias("lsame_")]] std::int64_t lsame_64_(const char* a, const char* b);
}
#pragma GCC visibility pop
