// What the program around Kerf expects of its BLAS. A preloaded Kerf takes calls that were compiled
// for another library, so it follows that library's conventions.
#pragma once

#include <cstddef>

namespace kerf {

struct Conventions {
  bool wide_integers;       // The plain names take 64-bit integers.
  bool result_comes_first;  // Fortran's complex functions store through a first argument.
  bool is_mkl;              // cblas_xerbla takes a name and then a position.
  bool are_settled;         // No library that is loaded later can change them.
};

Conventions host_conventions();

// The error handlers that one of the program's libraries defines, and that Kerf's own would hide. A
// BLAS's or LAPACK's does not count: it is only a default, and most of them stop the program.
struct HostHandlers {
  using Fortran = void(const char* routine, const void* position, std::size_t routine_length);

  Fortran* xerbla = nullptr;
  Fortran* xerbla_64 = nullptr;
  void (*cblas_xerbla)() = nullptr;  // Its signature depends on the conventions.
};

HostHandlers host_handlers();

}  // namespace kerf
