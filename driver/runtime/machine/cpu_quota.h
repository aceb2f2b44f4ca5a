// The CPU time that the process's control groups allow it.
#pragma once

namespace kerf {

// In whole CPUs, rounded up; 0 if there is no limit. Version 1 and 2, and every level above the
// process's own group. The paths are for tests to change.
int cpu_quota(const char* membership = "/proc/self/cgroup", const char* mount = "/sys/fs/cgroup");

}  // namespace kerf
