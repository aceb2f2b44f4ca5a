#include "driver/runtime/host/openmp.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif

#include <algorithm>
#include <cstring>
#include <optional>

#include "driver/runtime/small_file.h"
#include "driver/runtime/system.h"

// NOLINTBEGIN(readability-identifier-naming)
#pragma GCC visibility push(default)
extern "C" {
[[gnu::weak]] int omp_get_max_threads();
[[gnu::weak]] int omp_get_num_places();
[[gnu::weak]] int omp_get_place_num_procs(int);
[[gnu::weak]] void omp_get_place_proc_ids(int, int*);
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)

namespace kerf {
namespace {

// In a forked child, a team's threads are gone though the runtime still counts on them.
enum Birth { kUnknown, kExec, kFork };
constinit std::atomic<Birth> birth{kUnknown};

// The kernel also knows of a fork from before Kerf was loaded.
bool may_be_forked() {
  if (birth == kUnknown) {
    const KeepErrno keep;
    const NoCancellation no_cancellation;
    constexpr unsigned kForkedAndNotExecuted = 0x40;
    SmallFile<256> stat("/proc/self/stat");
    // The flags are the seventh field after the name.
    const char* field = std::strrchr(stat.text(), ')');
    for (int skipped = 0; skipped < 7 && field != nullptr; ++skipped)
      field = std::strchr(field + 1, ' ');
    birth = field == nullptr || (std::strtoul(field, nullptr, 10) & kForkedAndNotExecuted) != 0
                ? kFork
                : kExec;
  }
  return birth == kFork;
}

// LLVM's runtime sets the affinity of a thread that asks it anything for the first time.
class KeepAffinity {
 public:
  explicit KeepAffinity(bool wanted) {
    if (wanted) before_ = CpuSet::affinity_of(0);
  }
  KeepAffinity(const KeepAffinity&) = delete;
  KeepAffinity& operator=(const KeepAffinity&) = delete;
  ~KeepAffinity() {
    if (before_ && CpuSet::affinity_of(0) != *before_) before_->confine(pthread_self());
  }

 private:
  KeepErrno errno_;
  std::optional<CpuSet> before_;
};

bool cpu_is_hybrid() {
#ifdef __x86_64__
  constexpr unsigned kHybrid = 1 << 15;
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
  __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx);
  return (edx & kHybrid) != 0;
#else
  return false;
#endif
}

// libgomp cannot be asked, so this reads what it reads.
bool libgomp_sleeps(bool minds_hybrid_cpus) {
  // Fewer take under a tenth of a millisecond, and so do not span the gap between two calls.
  constexpr double kLeastSpins = 10'000;
  if (const char* text = secure_getenv("GOMP_SPINCOUNT")) {
    char* unit = nullptr;
    double spins = std::strtod(text, &unit);
    if (std::strpbrk(unit, "kKmMgGtT") != nullptr) spins *= std::strpbrk(unit, "kK") ? 1e3 : 1e6;
    if (unit != text) return spins < kLeastSpins;
  }
  const char* policy = secure_getenv("OMP_WAIT_POLICY");
  if (policy != nullptr && strcasestr(policy, "passive") != nullptr) return true;
  return (policy == nullptr || strcasestr(policy, "active") == nullptr) && minds_hybrid_cpus &&
         cpu_is_hybrid();
}

// libgomp has no function that tells whether a thread has a team. It keeps a pointer to one of
// these among its thread-local data, at an offset that varies with its version.
struct GompPool {
  const GompPool* const* const* threads;  // The thread-local data of each, which points back here.
  unsigned room, used;
};

// futex reads a word, or says that it cannot, and no filter of system calls forbids it.
bool is_readable(const void* address, std::size_t bytes) {
  const auto can_read = [=](std::size_t offset) {
    constexpr timespec kNoTime{};
    constexpr int kUnlikelyValue = 0x5eed5eed;
    const auto word = reinterpret_cast<std::uintptr_t>(address) + offset;
    return syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, kUnlikelyValue, &kNoTime) < 0 &&
           errno == EAGAIN;
  };
  return reinterpret_cast<std::uintptr_t>(address) % alignof(void*) == 0 && can_read(0) &&
         can_read(bytes - sizeof(int));
}

// Whether a word is that pointer. If a later libgomp is laid out otherwise, none is, and Kerf keeps
// to its own threads.
__attribute__((no_sanitize("address", "thread"))) bool is_pool(const GompPool* pool) {
  constexpr unsigned kMostRoom = 1 << 16, kWordsOfAThread = 16;
  if (!is_readable(pool, sizeof *pool) || pool->used < 2 || pool->used > pool->room ||
      pool->room > kMostRoom ||
      !is_readable(static_cast<const void*>(pool->threads), 2 * sizeof(void*)))
    return false;
  const GompPool* const* second = pool->threads[1];
  return is_readable(static_cast<const void*>(second), kWordsOfAThread * sizeof(void*)) &&
         std::find(second, second + kWordsOfAThread, pool) != second + kWordsOfAThread;
}

}  // namespace

void forget_openmp_teams() { birth = kFork; }

OpenMp::OpenMp(const Library& library) {
  parallel_ = library.find<void(void (*)(void*), void*, unsigned, unsigned)>("GOMP_parallel");
  if (parallel_ == nullptr) return;
  level_ = library.find<int()>("omp_get_level");
  thread_number_ = library.find<int()>("omp_get_thread_num");
  // A profiler may wrap only some of the functions.
  if (level_ == nullptr || thread_number_ == nullptr) return;
  max_threads_ = library.find<int()>("omp_get_max_threads");
  places_ = library.find<int()>("omp_get_num_places");
  cpus_in_place_ = library.find<int(int)>("omp_get_place_num_procs");
  list_place_ = library.find<void(int, int*)>("omp_get_place_proc_ids");
  llvm_threads_ = library.find<int(void*)>("__kmpc_global_num_threads");
  blocktime_ = library.find<int()>("kmp_get_blocktime");
  locals_ = library.thread_locals();
  // This function came with GCC 14, as did the short spin on hybrid CPUs.
  sleeps_ = libgomp_sleeps(library.find("GOMP_target_map_indirect_ptr") != nullptr);
}

OpenMp OpenMp::linked_statically() {
  OpenMp runtime;
  // A serial program may have a stub for the first, but not for this.
  if (omp_get_num_places == nullptr) return runtime;
  runtime.max_threads_ = omp_get_max_threads;
  runtime.places_ = omp_get_num_places;
  runtime.cpus_in_place_ = omp_get_place_num_procs;
  runtime.list_place_ = omp_get_place_proc_ids;
  return runtime;
}

// Any other question would start LLVM's runtime, which is not Kerf's to do.
bool OpenMp::has_started() const {
  return exists() && (llvm_threads_ == nullptr || llvm_threads_(nullptr) > 0);
}

int OpenMp::max_threads() const {
  if (!has_started()) return 0;
  const KeepAffinity keep(llvm_threads_ != nullptr);
  return max_threads_();
}

void OpenMp::undo_binding(CpuSet& cpus) const {
  if (!has_started() || cpus_in_place_ == nullptr || list_place_ == nullptr) return;
  const KeepAffinity keep(llvm_threads_ != nullptr);
  constexpr int kMostInAPlace = 1024;
  CpuSet all;
  for (int place = 0; place < places_(); ++place) {
    int listed[kMostInAPlace];
    const int count = cpus_in_place_(place);
    if (count > kMostInAPlace) return;
    list_place_(place, listed);
    for (const int cpu : std::span(listed, count)) all.add(cpu);
    if (place == 0 && all != cpus) return;
  }
  cpus.add(all);
}

int OpenMp::idle_team_of_libgomp() const {
  const auto* words = reinterpret_cast<const GompPool* const*>(
      static_cast<const char*>(__builtin_thread_pointer()) + locals_.offset);
  // The search takes system calls, so the word that it finds is remembered, with its runtime.
  static constinit std::atomic<std::uintptr_t> known{0};
  constexpr std::size_t kMostWords = 64;
  const auto runtime = reinterpret_cast<std::uintptr_t>(parallel_) * kMostWords;
  std::size_t word = known.load(std::memory_order_relaxed) - runtime;
  if (word >= kMostWords) {
    const KeepErrno keep;
    const std::size_t count = std::min(locals_.size / sizeof(void*), kMostWords);
    word = std::find_if(words, words + count, is_pool) - words;
    if (word == count) return 0;
    known.store(runtime + word, std::memory_order_relaxed);
  }
  return words[word] != nullptr ? static_cast<int>(words[word]->used) : 0;
}

int OpenMp::idle_team() const {
  if (parallel_ == nullptr || !has_started() || may_be_forked() || level_() != 0) return 0;
  if (llvm_threads_ == nullptr) return idle_team_of_libgomp();
  // LLVM's runtime does not say whose its threads are, so they are taken to be the main thread's.
  if (syscall(SYS_gettid) != getpid()) return 0;
  const int size = max_threads();
  return llvm_threads_(nullptr) >= size ? size : 0;
}

}  // namespace kerf
