// The error handlers. Each has an object file of its own and is weak, so that a program's own
// definition wins, in a static link too. One in a shared library is called by these.
#pragma once

#include <cstdarg>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>

#include "interface/names.h"

#pragma GCC visibility push(default)
extern "C" {
void xerbla_(const char* routine, const int* position, std::size_t routine_length);
void cblas_xerbla(int position, const char* routine, const char* format, ...);
void xerbla_64_(const char* routine, const std::int64_t* position, std::size_t routine_length);
void cblas_xerbla_64(std::int64_t position, const char* routine, const char* format, ...);
// The state of netlib's CBLAS, which its testers link against.
extern int RowMajorStrg, CBLAS_CallFromC;
}
#pragma GCC visibility pop

namespace kerf {

// The first line of a handler's message.
struct Cause {
  char text[256];

  Cause(const char* format, va_list arguments) {
    std::vsnprintf(text, sizeof text, format, arguments);
    text[std::strcspn(text, "\n")] = '\0';
  }
};

// Calls a cblas_xerbla with the signature that the program was written for.
void call_cblas_handler(void (*handler)(), int position, const char* routine, const char* cause);

}  // namespace kerf
