#include "driver/runtime/report.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstdarg>
#include <cstdio>

#include "driver/runtime/system.h"

namespace kerf {

void report(const char* format, ...) {
  const KeepErrno keep;
  constexpr int kRoom = 512, kPrefix = 6;
  char line[kRoom] = "kerf: ";
  va_list arguments;
  va_start(arguments, format);
  const int wanted = std::vsnprintf(line + kPrefix, kRoom - kPrefix, format, arguments);
  va_end(arguments);
  int length = std::clamp(kPrefix + wanted, kPrefix, kRoom - 1);
  line[length++] = '\n';
  // Not write(), which is a cancellation point.
  while (syscall(SYS_write, STDERR_FILENO, line, length) < 0 && errno == EINTR) {
  }
}

}  // namespace kerf
