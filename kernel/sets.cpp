#include "kernel/sets.h"

#ifdef KERF_X86
#include "kernel/x86/cpu.h"
#endif

namespace kerf {

// clang-format off
namespace avx512   { extern const KernelSet kSet; }
namespace avx2     { extern const KernelSet kSet; }
namespace avx      { extern const KernelSet kSet; }
namespace portable { extern const KernelSet kSet; }
// clang-format on

std::span<const Candidate> candidates() {
  static constexpr Candidate kCandidates[] = {
#ifdef KERF_X86
      {&avx512::kSet, x86::has_avx512},
      {&avx2::kSet, x86::has_avx2},
      {&avx::kSet, x86::has_avx},
#endif
      {&portable::kSet, [] { return true; }},
  };
  return kCandidates;
}

Caches read_caches() {
#ifdef KERF_X86
  return x86::read_caches();
#else
  return {};
#endif
}

}  // namespace kerf
