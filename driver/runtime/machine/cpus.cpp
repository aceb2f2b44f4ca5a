#include "driver/runtime/machine/cpus.h"

#include <sys/mman.h>

#include <bit>
#include <new>

#include "driver/runtime/host/host.h"
#include "driver/runtime/machine/cpu_quota.h"
#include "driver/runtime/machine/topology.h"
#include "driver/runtime/system.h"
#include "kernel/index.h"

namespace kerf {
namespace {

// Threads that race to fill these in find the same values.
struct alignas(8) PackedCounts {
  std::uint16_t cpus, cores, of_main, l3_groups;
};
constinit std::atomic<std::uint64_t> known{0};
constinit std::atomic<std::uint16_t> group_of_cpu[Topology::kMostCpus],
    node_of_cpu[Topology::kMostCpus];

CpuSet affinity_of_main() {
  CpuSet cpus = CpuSet::affinity_of(getpid());
  if (cpus.count() == 0) {
    for (Index cpu = sysconf(_SC_NPROCESSORS_ONLN); cpu > 0; --cpu) cpus.add(cpu - 1);
  }
  return cpus;
}

struct Groups {
  int cores, l3;
};

// A topology is too large for a small stack. With no memory for one, each CPU counts as a core.
Groups find_groups(const CpuSet& cpus) {
  void* memory =
      mmap(nullptr, sizeof(Topology), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return {cpus.count(), 1};
  Topology& topology = *new (memory) Topology;
  // Opening hwloc takes the dynamic loader's lock. Another thread may hold that while it waits for
  // this one, as in a library's constructor, or fork in the middle of it.
  if (!is_only_thread() || !topology.read_from_hwloc()) topology.read_from_sysfs();
  cpus.for_each([&](int cpu) {
    group_of_cpu[cpu] = topology.l3_group_of(cpu, cpus);
    node_of_cpu[cpu] = topology.node_of(cpu);
  });
  const Groups groups{topology.cores_in(cpus), topology.l3_groups_in(cpus)};
  munmap(memory, sizeof(Topology));
  return groups;
}

[[gnu::noinline]] PackedCounts count_cpus() {
  const KeepErrno keep;
  const NoCancellation no_cancellation;
  const CpuSet cpus = process_cpus();
  if (cpus.count() <= 1) return {1, 1, 1, 1};
  const Groups groups = find_groups(cpus);
  const int quota = cpu_quota();
  const auto shortened = [](Index count) { return static_cast<std::uint16_t>(count); };
  return {shortened(cpus.count()), shortened(quota != 0 ? min(groups.cores, quota) : groups.cores),
          shortened(affinity_of_main().count()), shortened(groups.l3)};
}

int of_current_cpu(const std::atomic<std::uint16_t>* table) {
  const KeepErrno keep;
  const int cpu = sched_getcpu();
  return cpu >= 0 && cpu < Topology::kMostCpus ? table[cpu].load() : 0;
}

}  // namespace

CpuSet process_cpus() {
  CpuSet cpus = affinity_of_main();
  for (const OpenMp& runtime : Host::now().runtimes) runtime.undo_binding(cpus);
  return cpus;
}

CpuCounts cpu_counts() {
  std::uint64_t bits = known.load(std::memory_order_acquire);
  if (bits == 0) known = bits = std::bit_cast<std::uint64_t>(count_cpus());
  const auto counts = std::bit_cast<PackedCounts>(bits);
  return {counts.cpus, counts.cores, counts.of_main, counts.l3_groups};
}

void count_cpus_again() { known = 0; }

int current_l3_group() { return of_current_cpu(group_of_cpu); }
int current_node() { return of_current_cpu(node_of_cpu); }

}  // namespace kerf
