#include "test/support/rejections.h"

#include <cstdarg>
#include <cstdio>
#include <utility>

#include "interface/host/xerbla.h"

namespace {

thread_local std::string rejections, cause;

void record(const std::string& routine, int position) {
  rejections += (rejections.empty() ? "" : "; ") + routine + " " + std::to_string(position);
}

}  // namespace

void xerbla_(const char* routine, const int* position, std::size_t routine_length) {
  const std::string name(routine, routine_length);
  record(name.substr(0, name.find(' ')), *position);
}

void cblas_xerbla(int position, const char* routine, const char* format, ...) {
  char text[256];
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  cause = text;
  record(routine, position);
}

namespace kerf::test {

std::string take_rejections() { return std::exchange(rejections, ""); }

std::string last_cause() { return cause; }

}  // namespace kerf::test
