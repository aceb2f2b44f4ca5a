#include "driver/runtime/machine/topology.h"

#include <sys/auxv.h>
#include <sys/mman.h>

#include <cstdio>
#include <cstdlib>

#ifdef KERF_HWLOC
#include <dlfcn.h>
#include <hwloc.h>
#endif

#include "driver/runtime/small_file.h"

#ifdef KERF_HWLOC

// clang-format off
#define KERF_HWLOC_FUNCTIONS(X)                                                                  \
  X(get_api_version) X(topology_init) X(topology_set_flags) X(topology_set_synthetic)            \
  X(topology_load) X(topology_destroy) X(get_type_depth) X(get_obj_by_depth) X(bitmap_next)
// clang-format on

#ifdef KERF_STATIC
// dlopen would draw a warning from a static link. These are null unless the program links hwloc.
#define KERF_DECLARE_WEAK(name) extern "C" [[gnu::weak]] decltype(hwloc_##name) hwloc_##name;
KERF_HWLOC_FUNCTIONS(KERF_DECLARE_WEAK)
#define KERF_FIND(name) &hwloc_##name
#else
#define KERF_FIND(name) reinterpret_cast<decltype(&hwloc_##name)>(find("hwloc_" #name))
#endif

namespace {

// hwloc, for as long as this lives.
struct Hwloc {
#ifndef KERF_STATIC
  void* library = dlopen("libhwloc.so.15", RTLD_NOW | RTLD_LOCAL);

  Hwloc() = default;
  Hwloc(const Hwloc&) = delete;
  Hwloc& operator=(const Hwloc&) = delete;
  ~Hwloc() {
    if (library != nullptr) dlclose(library);
    dlerror();  // The program must not find our failure there.
  }
  void* find(const char* name) const { return library != nullptr ? dlsym(library, name) : nullptr; }
#endif

#define KERF_MEMBER(name) decltype(&hwloc_##name) name = KERF_FIND(name);
  KERF_HWLOC_FUNCTIONS(KERF_MEMBER)

  bool usable() const {
#define KERF_PRESENT(name) (name) != nullptr&&
    return KERF_HWLOC_FUNCTIONS(KERF_PRESENT) get_api_version() >> 16 == HWLOC_API_VERSION >> 16;
  }
};

// hwloc does not survive every failed allocation, so it runs only where there is room to spare.
bool memory_is_plentiful() {
  constexpr std::size_t kPlenty = 64 << 20;
  void* probe = mmap(nullptr, kPlenty, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return probe != MAP_FAILED && munmap(probe, kPlenty) == 0;
}

}  // namespace

#endif  // KERF_HWLOC

namespace kerf {

bool Topology::read_from_hwloc([[maybe_unused]] const char* synthetic) {
#ifdef KERF_HWLOC
  // hwloc obeys variables of its own, which a set-uid program must not.
  if (getauxval(AT_SECURE) != 0 || !memory_is_plentiful()) return false;
  // Without /sys it would complain on stderr.
  if (synthetic == nullptr &&
      SmallFile<8>("/sys/devices/system/cpu/cpu%d/topology/core_id", sched_getcpu()).empty())
    return false;
  const Hwloc hwloc;
  hwloc_topology_t machine = nullptr;
  if (!hwloc.usable() || hwloc.topology_init(&machine) != 0) return false;
  const auto mark = [&](hwloc_obj_type_t type, Leaders& leaders) {
    const int depth = hwloc.get_type_depth(machine, type);
    for (unsigned index = 0; depth >= 0 || depth == HWLOC_TYPE_DEPTH_NUMANODE; ++index) {
      const hwloc_obj* object = hwloc.get_obj_by_depth(machine, depth, index);
      if (object == nullptr) break;
      const int first = hwloc.bitmap_next(object->cpuset, -1);
      for (int cpu = first; cpu >= 0 && cpu < kMostCpus;
           cpu = hwloc.bitmap_next(object->cpuset, cpu))
        leaders[cpu] = static_cast<std::uint16_t>(first + 1);
    }
  };
  const bool loaded =
      hwloc.topology_set_flags(machine, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING |
                                            HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED) == 0 &&
      (synthetic == nullptr || hwloc.topology_set_synthetic(machine, synthetic) == 0) &&
      hwloc.topology_load(machine) == 0;
  if (loaded) {
    mark(HWLOC_OBJ_CORE, core_);
    mark(HWLOC_OBJ_PACKAGE, l3_);  // For a machine with no L3.
    mark(HWLOC_OBJ_L3CACHE, l3_);
    mark(HWLOC_OBJ_NUMANODE, node_);
  }
  hwloc.topology_destroy(machine);
  return loaded;
#else
  return false;
#endif
}

bool Topology::read_from_sysfs(const char* root) {
  const auto leader = [&](int cpu, const char* list) {
    const SmallFile<32> file("%s/cpu%d/%s", root, cpu, list);
    return static_cast<std::uint16_t>(file.empty() ? 0 : min(file.number(), kMostCpus - 1) + 1);
  };
  const SmallFile<64> present("%s/present", root);
  if (present.empty()) return false;
  for (int cpu = 0; cpu <= min(present.last_number(), kMostCpus - 1); ++cpu) {
    core_[cpu] = leader(cpu, "topology/thread_siblings_list");
    l3_[cpu] = leader(cpu, "cache/index3/shared_cpu_list");
    node_[cpu] = leader(cpu, "topology/core_siblings_list");
  }
  return true;
}

// Where nothing is known, each CPU is a core and all share one L3 and one node.
int Topology::leader_of(const Leaders& leaders, int cpu) const {
  if (leaders[cpu] != 0) return leaders[cpu] - 1;
  return &leaders == &core_ ? cpu : 0;
}

int Topology::count_distinct(const Leaders& leaders, const CpuSet& cpus) const {
  CpuSet seen;
  cpus.for_each([&](int cpu) { seen.add(leader_of(leaders, cpu)); });
  return seen.count();
}

int Topology::l3_group_of(int cpu, const CpuSet& cpus) const {
  CpuSet earlier;
  cpus.for_each([&](int other) {
    if (leader_of(l3_, other) < leader_of(l3_, cpu)) earlier.add(leader_of(l3_, other));
  });
  return earlier.count();
}

}  // namespace kerf
