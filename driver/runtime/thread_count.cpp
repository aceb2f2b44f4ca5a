#include "driver/runtime/thread_count.h"

#include <pthread.h>
#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#endif

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

#include "driver/runtime/cpu_quota.h"
#include "driver/runtime/pool.h"
#include "driver/runtime/report.h"
#include "driver/runtime/system.h"
#include "driver/runtime/topology.h"

namespace kerf {
namespace {

// Everything here is 0 until first needed. Threads that race to fill it in find the same values.
constinit std::atomic<int> chosen_limit{0}, default_limit{0}, groups{0};
constinit std::atomic<std::uint16_t> group_of_cpu[Topology::kMostCpus];

// A key, plus one. A thread_local would be allocated on first use, which aborts if memory is short.
constinit std::atomic<pthread_key_t> local_key{0};

int local_limit() {
  const pthread_key_t key = local_key.load(std::memory_order_acquire);
  return key == 0 ? 0
                  : static_cast<int>(reinterpret_cast<std::intptr_t>(pthread_getspecific(key - 1)));
}

[[gnu::destructor(kOutermost)]] void delete_local_key() {
  if (const pthread_key_t key = local_key.exchange(0)) pthread_key_delete(key - 1);
}

// Opening hwloc takes the dynamic loader's lock. Another thread may hold that while it waits for
// this one, as in a library's constructor, or fork in the middle of it.
bool is_only_thread() {
#if __has_include(<sys/single_threaded.h>)
  return __libc_single_threaded != 0;
#else
  return false;
#endif
}

// Returns the cores that the process may use, and notes their L3 groups.
int survey_cores() {
  const KeepErrno keep;
  cpu_set_t cpus{};
  if (sched_getaffinity(getpid(), sizeof cpus, &cpus) != 0) {
    // More CPUs than a mask holds.
    for (int cpu = 0; cpu < min(sysconf(_SC_NPROCESSORS_ONLN), Topology::kMostCpus); ++cpu)
      CPU_SET(cpu, &cpus);
  }
  if (CPU_COUNT(&cpus) <= 1) return groups = 1;
  const NoCancellation no_cancellation;
  Topology topology;
  if (!is_only_thread() || !topology.read_from_hwloc()) topology.read_from_sysfs();
  const int quota = cpu_quota();
  for (int cpu = 0; cpu < Topology::kMostCpus; ++cpu)
    if (CPU_ISSET(cpu, &cpus)) group_of_cpu[cpu] = topology.l3_group_of(cpu, cpus);
  groups = topology.l3_groups_in(cpus);
  return static_cast<int>(min(topology.cores_in(cpus), quota != 0 ? quota : kMostThreads));
}

// 0 if the environment gives no count. Of a list such as "4,2", the first is for the outer level.
int count_from_environment() {
  static constinit std::atomic<bool> warned{false};
  const KeepErrno keep;
  for (const char* name :
       {"KERF_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS"}) {
    const char* value = secure_getenv(name);
    if (value == nullptr) continue;
    char* end = nullptr;
    const Index count = std::strtol(value, &end, 10);
    const bool is_list = end != value && *end == ',';
    end += std::strspn(end, is_list ? "0123456789, \t\r" : " \t\r");
    if (*end == '\0' && count > 0) return static_cast<int>(min(count, kMostThreads));
    // Nothing, and 0, are how the default is asked for.
    if ((*end != '\0' || count < 0) && !warned.exchange(true))
      report("%s=%.40s is not a thread count; ignoring it", name, value);
  }
  return 0;
}

// A child often narrows its affinity before its first call.
[[gnu::constructor(kOutermost)]] void survey_again_after_forks() {
  pthread_atfork(nullptr, nullptr, [] { default_limit = groups = 0; });
}

}  // namespace

int thread_limit() {
  if (const int local = local_limit(); local != 0) return local;
  if (const int chosen = chosen_limit.load(std::memory_order_relaxed); chosen != 0) return chosen;
  int limit = default_limit.load(std::memory_order_relaxed);
  if (limit == 0) {
    limit = count_from_environment();
    if (limit == 0) limit = survey_cores();
    default_limit = limit;
  }
  return limit;
}

void set_thread_limit(int count) {
  if (count <= 0) default_limit = 0;
  chosen_limit = static_cast<int>(min(max(count, 0), kMostThreads));
}

int set_local_thread_limit(int count) {
  const int before = local_limit();
  if (pthread_key_t none = 0, fresh = 0; local_key == 0 && pthread_key_create(&fresh, nullptr) == 0)
    if (!local_key.compare_exchange_strong(none, fresh + 1)) pthread_key_delete(fresh);
  const std::intptr_t limit = min(max(count, 0), kMostThreads);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the number is the value, and points at nothing.
  void* value = reinterpret_cast<void*>(limit);
  if (const pthread_key_t key = local_key) pthread_setspecific(key - 1, value);
  return before;
}

int l3_groups() {
  if (groups == 0) survey_cores();
  return static_cast<int>(max(groups, 1));
}

int current_l3_group() {
  const int cpu = sched_getcpu();
  return cpu >= 0 && cpu < Topology::kMostCpus ? group_of_cpu[cpu].load() : 0;
}

}  // namespace kerf
