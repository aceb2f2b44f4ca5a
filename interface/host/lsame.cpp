// Weak, and alone in its object file: LAPACK and its testers bring their own.
#include "interface/names.h"

// The result is right as a LOGICAL of either size.
extern "C" std::int64_t kerf_lsame_(const char* a, const char* b) {
  // LAPACK calls this more than anything else, and most often the letters differ by more than case.
  constexpr int kCaseBit = 'a' - 'A';
  if ((*a ^ *b) != kCaseBit) [[likely]]
    return *a == *b ? 1 : 0;
  const int lower = *a | kCaseBit;
  return lower >= 'a' && lower <= 'z' ? 1 : 0;
}
KERF_SUPPORT(weak, lsame_, kSupport)
KERF_SUPPORT_AS(weak, lsame_64_, kerf_lsame_, kSupport)
