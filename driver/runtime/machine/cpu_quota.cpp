#include "driver/runtime/machine/cpu_quota.h"

#include <climits>
#include <cstring>
#include <initializer_list>

#include "driver/runtime/small_file.h"

namespace kerf {
namespace {

constexpr Index kUnlimited = INT_MAX;

Index cpus_for(Index quota, Index period) {
  return quota > 0 && period > 0 ? (quota - 1) / period + 1 : kUnlimited;
}

// Version 2 has no list of controllers.
Index limit_of(const char* mount, const char* controllers, const char* group) {
  if (*controllers == '\0') {
    const SmallFile<64> limit("%s%s/cpu.max", mount, group);
    return cpus_for(limit.number(), limit.last_number());
  }
  // The folder need not name the controllers in the kernel's order, nor all of them.
  for (const char* folder : {controllers, "cpu,cpuacct", "cpuacct,cpu", "cpu"}) {
    const auto read = [&](const char* name) {
      return SmallFile<32>("%s/%s%s/%s", mount, folder, group, name).number();
    };
    if (const Index period = read("cpu.cfs_period_us"))
      return cpus_for(read("cpu.cfs_quota_us"), period);
  }
  return kUnlimited;
}

bool has_cpu_controller(const char* list) {
  for (; *list != '\0'; list += std::strspn(list, ",")) {
    const std::size_t length = std::strcspn(list, ",");
    if (length == 3 && std::strncmp(list, "cpu", length) == 0) return true;
    list += length;
  }
  return false;
}

}  // namespace

int cpu_quota(const char* membership, const char* mount) {
  SmallFile<4096> file("%s", membership);
  Index least = kUnlimited;
  char* rest = file.text();
  // Each line is "number:controllers:group".
  while (char* group = strsep(&rest, "\n")) {
    strsep(&group, ":");
    const char* controllers = strsep(&group, ":");
    if (group == nullptr || (*controllers != '\0' && !has_cpu_controller(controllers))) continue;
    // Up to the root, which in a container is the only level to be seen.
    for (char* end = std::strchr(group, '\0'); end != nullptr; end = std::strrchr(group, '/')) {
      *end = '\0';
      least = min(least, limit_of(mount, controllers, group));
    }
  }
  return least == kUnlimited ? 0 : static_cast<int>(least);
}

}  // namespace kerf
