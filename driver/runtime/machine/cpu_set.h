// A set of CPUs, as large as Linux allows. cpu_set_t holds only 1,024, and on a larger machine the
// kernel refuses to fill it.
#pragma once

#include <pthread.h>
#include <sched.h>

#include <bit>
#include <cstdint>

namespace kerf {

class CpuSet {
 public:
  static constexpr int kMostCpus = 8192;

  // Of a thread, or with 0 of the calling one. Empty if the kernel does not tell.
  static CpuSet affinity_of(pid_t thread) {
    CpuSet cpus;
    sched_getaffinity(thread, sizeof cpus, reinterpret_cast<cpu_set_t*>(cpus.words_));
    return cpus;
  }
  void confine(pthread_t thread) const {
    pthread_setaffinity_np(thread, sizeof words_, reinterpret_cast<const cpu_set_t*>(words_));
  }

  void add(int cpu) {
    if (cpu >= 0 && cpu < kMostCpus) words_[cpu / 64] |= std::uint64_t{1} << cpu % 64;
  }
  void add(const CpuSet& others) {
    others.for_each([&](int cpu) { add(cpu); });
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (int index = 0; index < kMostCpus / 64; ++index)
      for (std::uint64_t word = words_[index]; word != 0; word &= word - 1)
        visit(64 * index + std::countr_zero(word));
  }

  int count() const {
    int count = 0;
    for_each([&](int) { ++count; });
    return count;
  }

  bool operator==(const CpuSet&) const = default;

 private:
  std::uint64_t words_[kMostCpus / 64] = {};
};

}  // namespace kerf
