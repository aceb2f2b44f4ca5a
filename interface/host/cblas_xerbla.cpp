#include "driver/runtime/host/host.h"
#include "driver/runtime/report.h"
#include "interface/host/xerbla.h"

namespace kerf {

// netlib's handler takes (position, routine, format, ...), and MKL's (routine, position). MKL calls
// this one too, so the two are told apart: an address is never as small as a position.
extern "C" void kerf_cblas_xerbla(const void* first, const void* second, const char* format, ...) {
  constexpr std::uintptr_t kLeastAddress = 4096;
  const auto number = [](const void* word) { return reinterpret_cast<std::uintptr_t>(word); };
  const bool as_mkl =
      number(first) >= kLeastAddress && static_cast<unsigned>(number(second)) < kLeastAddress;
  const auto* routine = static_cast<const char*>(as_mkl ? first : second);
  const auto position = static_cast<int>(number(as_mkl ? second : first));
  va_list arguments;
  va_start(arguments, format);
  const Cause cause(as_mkl ? "" : format, arguments);
  va_end(arguments);
  if (const auto handler = Host::now().cblas_xerbla)
    return call_cblas_handler(handler, position, routine, cause.text);
  report("%s: parameter %d is invalid%s%s", routine, position, *cause.text != '\0' ? ": " : "",
         cause.text);
}
KERF_SUPPORT(weak, cblas_xerbla, kHandler)

}  // namespace kerf
