// What else in the process has threads, or a say in how many Kerf takes: OpenMP runtimes, and the
// BLAS libraries that Kerf has displaced.
#pragma once

#include "driver/runtime/host/openmp.h"
#include "driver/runtime/host/survey.h"

namespace kerf {

struct HostThreads {
  enum Kind { kOpenBlas, kMkl, kBlis };
  struct Blas {
    Kind kind = kOpenBlas;
    int (*count)() = nullptr;
    int (*threading)() = nullptr;        // OpenBLAS's, which is 1 if it has a pool of its own.
    void (*goto_setter)(int) = nullptr;  // OpenBLAS's goto_set_num_threads, which Kerf's hides.
    bool came_after_openmp = false;      // Or perhaps did: at start-up, the order is not known.
  };

  // Wheels bring copies of their own, so a Python program may have several of each.
  OpenMp runtimes[3];
  Blas displaced[4];
  bool mkl_is_sequential = false;

  static HostThreads now();
  bool note(const Library& library, const Standing& standing);

  // 0 if it has no threads to count, and so says nothing of the program's wishes.
  int count_of(const Blas& blas) const;
};

}  // namespace kerf
