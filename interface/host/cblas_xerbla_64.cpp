#include "interface/host/xerbla.h"

extern "C" void kerf_cblas_xerbla_64(std::int64_t position, const char* routine, const char* format,
                                     ...) {
  va_list arguments;
  va_start(arguments, format);
  const kerf::Cause cause(format, arguments);
  va_end(arguments);
  kerf::call_cblas_handler(reinterpret_cast<void (*)()>(cblas_xerbla), static_cast<int>(position),
                           routine, cause.text);
}
KERF_SUPPORT(weak, cblas_xerbla_64, kHandler)
