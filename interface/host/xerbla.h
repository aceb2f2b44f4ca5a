// The error handlers. Each has an object file of its own and is weak, so that a program's own
// definition wins, in a static link too.
#pragma once

#include <cstddef>
#include <cstdint>

#pragma GCC visibility push(default)
extern "C" {
void xerbla_(const char* routine, const int* position, std::size_t routine_length);
void cblas_xerbla(int position, const char* routine, const char* format, ...);
void xerbla_64_(const char* routine, const std::int64_t* position, std::size_t routine_length);
// The state of netlib's CBLAS, which its testers link against.
extern int RowMajorStrg, CBLAS_CallFromC;
}
#pragma GCC visibility pop
