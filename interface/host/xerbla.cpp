#include "interface/host/xerbla.h"

#include <cctype>

#include "driver/runtime/host/host.h"
#include "driver/runtime/report.h"

extern "C" void kerf_xerbla_(const char* routine, const int* position, std::size_t routine_length) {
  if (const auto handler = kerf::Host::now().xerbla)
    return handler(routine, position, routine_length);
  // Callers in C often leave the length out, so the name also ends at anything but a name's letter.
  constexpr std::size_t kLongestName = 32;
  std::size_t length = 0;
  while (length < routine_length && length < kLongestName &&
         (std::isalnum(static_cast<unsigned char>(routine[length])) != 0 || routine[length] == '_'))
    ++length;
  kerf::report("%.*s: parameter %d is invalid", static_cast<int>(length), routine, *position);
}
KERF_SUPPORT(weak, xerbla_, kHandler)
// What the xerbla_ of Kerf's liblapack.so.3 leads to.
KERF_SUPPORT_AS(globl, kerf_private_xerbla_, kerf_xerbla_, kSupport)
