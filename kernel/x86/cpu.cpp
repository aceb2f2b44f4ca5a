#include "kernel/x86/cpu.h"

#include <cpuid.h>

#include "kernel/dots.h"

namespace kerf::x86 {
namespace {

struct Leaf {
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
};

// All zeros where the CPU has no such leaf.
Leaf cpuid(unsigned leaf, unsigned subleaf = 0) {
  Leaf l;
  __get_cpuid_count(leaf, subleaf, &l.eax, &l.ebx, &l.ecx, &l.edx);
  return l;
}

bool has_all(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

// The registers that the operating system saves on a context switch.
constexpr unsigned kYmmState = 0x06, kZmmState = 0xe6;

unsigned saved_state() {
  unsigned low = 0;
  asm volatile("xgetbv" : "=a"(low) : "c"(0) : "edx");
  return low;
}

}  // namespace

constinit bool has_half_pipes = false;

bool has_avx() {
  return has_all(cpuid(1).ecx, bit_OSXSAVE | bit_AVX) && has_all(saved_state(), kYmmState);
}

bool has_avx2() {
  // Beside AMX, the vector instruction for bf16 runs at half the rate of widening.
  constexpr unsigned kAmxBf16 = 1 << 22;
  const unsigned too_slow = has_all(cpuid(7).edx, kAmxBf16) ? kBfloat16Dots : 0;
  __atomic_store_n(&chosen_dots, dots_of_this_cpu() & ~too_slow, __ATOMIC_RELAXED);
  return has_avx() && has_all(cpuid(1).ecx, bit_FMA | bit_F16C) && has_all(cpuid(7).ebx, bit_AVX2);
}

bool has_avx512() {
  constexpr unsigned kSkylake = bit_AVX512F | bit_AVX512DQ | bit_AVX512BW | bit_AVX512VL;
  constexpr unsigned kZen4Family = 0xa;  // As the extended family, which leaves 0xf out.
  if ((cpuid(1).eax >> 20 & 0xff) == kZen4Family)
    __atomic_store_n(&has_half_pipes, true, __ATOMIC_RELAXED);
  return has_all(cpuid(7).ebx, kSkylake) && has_avx2() && has_all(saved_state(), kZmmState);
}

Caches read_caches() {
  constexpr unsigned kMostCaches = 8, kNone = 0, kInstructions = 2;
  Caches caches;
  // The two leaves have one format; a CPU answers on one of them.
  for (const unsigned leaf : {0x4U, 0x8000001dU}) {
    for (unsigned index = 0; index < kMostCaches; ++index) {
      const Leaf cache = cpuid(leaf, index);
      const unsigned type = cache.eax & 0x1f, level = cache.eax >> 5 & 0x7;
      if (type == kNone) break;
      if (type == kInstructions) continue;
      const Index ways = (cache.ebx >> 22) + 1, partitions = (cache.ebx >> 12 & 0x3ff) + 1;
      const Index line = (cache.ebx & 0xfff) + 1, sets = Index{cache.ecx} + 1;
      const Index bytes = ways * partitions * line * sets;
      // Hypervisors report odd things; the limits keep every block within the scratch.
      if (level == 1) caches.l1 = min(max(bytes, 16 << 10), 128 << 10);
      if (level == 2) caches.l2 = min(max(bytes, 128 << 10), 2 << 20);
    }
  }
  return caches;
}

}  // namespace kerf::x86

namespace kerf {

constinit unsigned chosen_dots = 0;

unsigned dots_of_this_cpu() {
  constexpr unsigned kVnni = 1 << 11, kVexVnni = 1 << 4, kBf16 = 1 << 5;
  const x86::Leaf features = x86::cpuid(7);
  const unsigned more = features.eax >= 1 ? x86::cpuid(7, 1).eax : 0;
  return ((features.ecx & kVnni) != 0 ? kByteDots : 0) | ((more & kBf16) != 0 ? kBfloat16Dots : 0) |
         ((more & kVexVnni) != 0 ? kVexByteDots : 0);
}

}  // namespace kerf
