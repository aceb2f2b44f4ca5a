// The dot instructions for narrow types, which only some of the CPUs that run a kernel set have.
#pragma once

#include "kernel/index.h"

namespace kerf {

// kByteDots is AVX-512's VNNI or Arm's sdot, and kVexByteDots is AVX-VNNI.
constexpr unsigned kByteDots = 1, kBfloat16Dots = 2, kVexByteDots = 4;

unsigned dots_of_this_cpu();

// A set's test for the CPU chooses those to use. Unit tests may choose others.
[[gnu::visibility("hidden")]] extern constinit unsigned chosen_dots;

KERF_INLINE bool uses_dots(unsigned dots) {
  return (__atomic_load_n(&chosen_dots, __ATOMIC_RELAXED) & dots) != 0;
}

}  // namespace kerf
