#include "kernel/arm/cpu.h"

#include <sys/auxv.h>

#include "kernel/dots.h"

namespace kerf {

constinit unsigned chosen_dots = 0;

unsigned dots_of_this_cpu() {
  constexpr unsigned kDotProducts = 1 << 20;
  return (getauxval(AT_HWCAP) & kDotProducts) != 0 ? kByteDots : 0;
}

bool arm::has_neon() {
  __atomic_store_n(&chosen_dots, dots_of_this_cpu(), __ATOMIC_RELAXED);
  return true;
}

}  // namespace kerf
