#include "driver/runtime/cpus.h"

#include <bit>

#include "driver/runtime/cpu_quota.h"
#include "driver/runtime/host/host_threads.h"
#include "driver/runtime/system.h"
#include "driver/runtime/topology.h"
#include "kernel/index.h"

namespace kerf {
namespace {

// Threads that race to fill these in find the same values.
struct alignas(8) PackedCounts {
  std::uint16_t cpus, cores, of_main, l3_groups;
};
constinit std::atomic<std::uint64_t> known{0};
constinit std::atomic<std::uint16_t> group_of_cpu[Topology::kMostCpus];

cpu_set_t affinity_of_main() {
  cpu_set_t cpus{};
  if (sched_getaffinity(getpid(), sizeof cpus, &cpus) != 0) {
    // More CPUs than a mask holds.
    for (int cpu = 0; cpu < min(sysconf(_SC_NPROCESSORS_ONLN), Topology::kMostCpus); ++cpu)
      CPU_SET(cpu, &cpus);
  }
  return cpus;
}

[[gnu::noinline]] PackedCounts count_cpus() {
  const KeepErrno keep;
  const NoCancellation no_cancellation;
  const cpu_set_t cpus = process_cpus(), of_main = affinity_of_main();
  if (CPU_COUNT(&cpus) <= 1) return {1, 1, 1, 1};
  // Opening hwloc takes the dynamic loader's lock. Another thread may hold that while it waits for
  // this one, as in a library's constructor, or fork in the middle of it.
  Topology topology;
  if (!is_only_thread() || !topology.read_from_hwloc()) topology.read_from_sysfs();
  for (int cpu = 0; cpu < Topology::kMostCpus; ++cpu)
    if (CPU_ISSET(cpu, &cpus)) group_of_cpu[cpu] = topology.l3_group_of(cpu, cpus);
  const int quota = cpu_quota(), cores = topology.cores_in(cpus);
  const auto narrow = [](Index count) { return static_cast<std::uint16_t>(count); };
  return {narrow(CPU_COUNT(&cpus)), narrow(quota != 0 ? min(cores, quota) : cores),
          narrow(CPU_COUNT(&of_main)), narrow(topology.l3_groups_in(cpus))};
}

// A child often narrows its affinity before its first call.
[[gnu::constructor(kOutermost)]] void count_again_after_forks() {
  pthread_atfork(nullptr, nullptr, count_cpus_again);
}

}  // namespace

cpu_set_t process_cpus() {
  cpu_set_t cpus = affinity_of_main();
  for (const OpenMp& runtime : HostThreads::now().runtimes) runtime.undo_binding(cpus);
  return cpus;
}

CpuCounts cpu_counts() {
  std::uint64_t bits = known.load(std::memory_order_acquire);
  if (bits == 0) known = bits = std::bit_cast<std::uint64_t>(count_cpus());
  const auto counts = std::bit_cast<PackedCounts>(bits);
  return {counts.cpus, counts.cores, counts.of_main, counts.l3_groups};
}

void count_cpus_again() { known = 0; }

int current_l3_group() {
  const int cpu = sched_getcpu();
  return cpu >= 0 && cpu < Topology::kMostCpus ? group_of_cpu[cpu].load() : 0;
}

}  // namespace kerf
