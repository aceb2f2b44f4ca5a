// Which CPUs share a core, an L3, or a NUMA node.
#pragma once

#include <cstdint>

#include "driver/runtime/machine/cpu_set.h"

namespace kerf {

class Topology {
 public:
  static constexpr int kMostCpus = CpuSet::kMostCpus;

  // Each is false, and leaves the topology alone, if it finds nothing. `synthetic` is a machine
  // in hwloc's notation, to read in place of this one.
  bool read_from_hwloc(const char* synthetic = nullptr);
  bool read_from_sysfs(const char* root = "/sys/devices/system/cpu");

  int cores_in(const CpuSet& cpus) const { return count_distinct(core_, cpus); }
  int l3_groups_in(const CpuSet& cpus) const { return count_distinct(l3_, cpus); }
  // The place of this CPU's L3 among those in `cpus`, from 0.
  int l3_group_of(int cpu, const CpuSet& cpus) const;
  // The lowest CPU of its node. sysfs gives that of its package.
  int node_of(int cpu) const { return leader_of(node_, cpu); }

 private:
  // By CPU, the lowest CPU that shares the thing, plus one; 0 where unknown.
  using Leaders = std::uint16_t[kMostCpus];

  int count_distinct(const Leaders& leaders, const CpuSet& cpus) const;
  int leader_of(const Leaders& leaders, int cpu) const;

  Leaders core_{}, l3_{}, node_{};
};

}  // namespace kerf
