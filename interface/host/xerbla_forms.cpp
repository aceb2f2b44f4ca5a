// Other ways to reach xerbla_.
#include <bit>

#include "driver/runtime/host/host.h"
#include "interface/host/xerbla.h"

extern "C" void kerf_xerbla_64_(const char* routine, const std::int64_t* position,
                                std::size_t routine_length) {
  if (const auto handler = kerf::Host::now().xerbla_64)
    return handler(routine, position, routine_length);
  // The program's xerbla_ may read either size of integer, and the low half comes first.
  static_assert(std::endian::native == std::endian::little);
  xerbla_(routine, reinterpret_cast<const int*>(position), routine_length);
}
KERF_SUPPORT(weak, xerbla_64_, kHandler)

// For languages that cannot pass a Fortran string.
extern "C" void kerf_xerbla_array_(const char* routine, const int* length, const int* position) {
  xerbla_(routine, position, *length < 0 ? 0 : *length);
}
KERF_SUPPORT(weak, xerbla_array_, kHandler)
