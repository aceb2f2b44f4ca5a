// The CPUs that the process may use, and the L3 caches that they share. They are counted when first
// needed, and again after a fork.
#pragma once

#include "driver/runtime/machine/cpu_set.h"

namespace kerf {

// The main thread's affinity, as it was before any OpenMP runtime bound it to one place.
CpuSet process_cpus();

struct CpuCounts {
  int cpus;
  int cores;    // Physical ones, and no more than the cgroup's quota.
  int of_main;  // The CPUs in the main thread's affinity as it is.
  int l3_groups;
};

CpuCounts cpu_counts();
void count_cpus_again();

// The L3 under the calling thread, from 0.
int current_l3_group();
// A number for its NUMA node. It is 0 until the CPUs have been counted.
int current_node();

}  // namespace kerf
