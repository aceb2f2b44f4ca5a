#include <cstdarg>
#include <cstdio>
#include <cstring>

#include "driver/runtime/report.h"
#include "interface/host/xerbla.h"

[[gnu::weak]] void cblas_xerbla(int position, const char* routine, const char* format, ...) {
  char cause[256];
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  cause[std::strcspn(cause, "\n")] = '\0';
  kerf::report("%s: parameter %d is invalid%s%s", routine, position, *cause != '\0' ? ": " : "",
               cause);
}
