// Other ways to reach xerbla_.
#include "interface/host/xerbla.h"

[[gnu::weak]] void xerbla_64_(const char* routine, const std::int64_t* position,
                              std::size_t routine_length) {
  const auto narrow = static_cast<int>(*position);
  xerbla_(routine, &narrow, routine_length);
}

// For languages that cannot pass a Fortran string.
extern "C" [[gnu::weak, gnu::visibility("default")]] void xerbla_array_(const char* routine,
                                                                        const int* length,
                                                                        const int* position) {
  xerbla_(routine, position, *length < 0 ? 0 : *length);
}
