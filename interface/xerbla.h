// The error handlers. Each has an object file of its own and is weak, so that a program's own
// definition wins, in a static link too.
#pragma once

#include <cstddef>

#pragma GCC visibility push(default)
extern "C" {
void xerbla_(const char* routine, const int* position, std::size_t routine_length);
void cblas_xerbla(int position, const char* routine, const char* format, ...);
extern int RowMajorStrg;
}
#pragma GCC visibility pop
