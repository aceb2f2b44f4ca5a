#include "kernel/sets.h"

#ifdef KERF_X86
#include "kernel/x86/cpu.h"
#elif defined KERF_SET_neon
#include "kernel/arm/cpu.h"
#endif

namespace kerf {

// clang-format off
namespace avx512   { extern const Context kContext; }
namespace avx2     { extern const Context kContext; }
namespace avx      { extern const Context kContext; }
namespace neon     { extern const Context kContext; }
namespace portable { extern const Context kContext; }
// clang-format on

std::span<const Candidate> candidates() {
  static constexpr Candidate kCandidates[] = {
#ifdef KERF_SET_avx512
      {&avx512::kContext, x86::has_avx512},
#endif
#ifdef KERF_SET_avx2
      {&avx2::kContext, x86::has_avx2},
#endif
#ifdef KERF_SET_avx
      {&avx::kContext, x86::has_avx},
#endif
#ifdef KERF_SET_neon
      {&neon::kContext, arm::has_neon},
#endif
      {&portable::kContext, [] { return true; }},
  };
  return kCandidates;
}

Caches read_caches() {
#ifdef KERF_X86
  return x86::read_caches();
#elif defined KERF_SET_neon
  // A program cannot read their sizes from the CPU. These are the least among Arm's servers.
  return {64 << 10, 512 << 10};
#else
  return {};
#endif
}

}  // namespace kerf
