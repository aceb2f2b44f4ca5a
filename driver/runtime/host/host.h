// What Kerf needs to know of the process at each call: the OpenMP runtimes and displaced BLAS
// libraries that have threads or a say in its count, and the program's error handlers.
#pragma once

#include "driver/runtime/host/openmp.h"

namespace kerf {

struct Host {
  enum Kind { kOpenBlas, kMkl, kBlis };
  struct Blas {
    int (*count)() = nullptr;
    int (*threading)() = nullptr;  // OpenBLAS's, which is 1 if it has a pool of its own.
    Kind kind = kOpenBlas;
    bool came_after_openmp = false;  // Or perhaps did: at start-up, the order is not known.
  };
  using Xerbla = void(const char* routine, const void* position, std::size_t routine_length);

  // Takes no lock, unless a library has come since the last call.
  static Host now();

  // 0 if it has no threads to count, and so says nothing of the program's wishes.
  int count_of(const Blas& blas) const;

  // Wheels bring copies of their own, so a Python program may have several of each.
  OpenMp runtimes[4];
  Blas displaced[8];
  bool mkl_is_sequential = false;
  bool blis_has_a_setter = false;  // Some module can set its count.

  // Those of the program's libraries, which Kerf's own would hide.
  Xerbla *xerbla = nullptr, *xerbla_64 = nullptr;
  void (*cblas_xerbla)() = nullptr;
  bool cblas_xerbla_is_mkls = false;  // The program's takes a name and then a position.

  std::uint64_t taken_at = 0;  // The count of loads.
};

// Or a LAPACK, or a library with one inside. Its error handler is only a default, and most of them
// stop the program.
bool is_a_blas(const Library& library);

}  // namespace kerf
