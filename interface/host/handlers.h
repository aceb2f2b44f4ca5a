// The error handlers that one of the program's libraries defines, and that Kerf's own would hide. A
// BLAS's or LAPACK's does not count: it is only a default, and most of them stop the program.
#pragma once

#include <cstddef>

namespace kerf {

struct HostHandlers {
  using Fortran = void(const char* routine, const void* position, std::size_t routine_length);

  Fortran* xerbla = nullptr;
  Fortran* xerbla_64 = nullptr;
  void (*cblas_xerbla)() = nullptr;  // Its signature depends on the conventions.
};

HostHandlers host_handlers();

}  // namespace kerf
