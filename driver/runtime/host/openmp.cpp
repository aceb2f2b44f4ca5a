#include "driver/runtime/host/openmp.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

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

[[gnu::constructor(kOutermost)]] void notice_forks() {
  pthread_atfork(nullptr, nullptr, [] { birth = kFork; });
}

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
  explicit KeepAffinity(bool wanted)
      : kept_(wanted && sched_getaffinity(0, sizeof before_, &before_) == 0) {}
  KeepAffinity(const KeepAffinity&) = delete;
  KeepAffinity& operator=(const KeepAffinity&) = delete;
  ~KeepAffinity() {
    cpu_set_t now;
    if (kept_ && sched_getaffinity(0, sizeof now, &now) == 0 && !CPU_EQUAL(&now, &before_))
      sched_setaffinity(0, sizeof before_, &before_);
  }

 private:
  KeepErrno errno_;
  cpu_set_t before_;
  bool kept_;
};

// libgomp has no function that tells whether a thread has a team. It keeps a pointer to one of
// these among its thread-local data, at an offset that varies with its version.
struct GompPool {
  const GompPool* const* const* threads;  // The thread-local data of each, which points back here.
  unsigned room, used;
};

bool is_mapped(const void* address, std::size_t bytes) {
  const auto number = reinterpret_cast<std::uintptr_t>(address);
  const std::size_t within = number % getpagesize();
  unsigned char resident[2];
  return number % alignof(void*) == 0 && number > within &&
         mincore(const_cast<char*>(static_cast<const char*>(address)) - within, within + bytes,
                 resident) == 0;
}

// Whether a word is that pointer. If a later libgomp is laid out otherwise, none is, and Kerf keeps
// to its own threads.
__attribute__((no_sanitize("address", "thread"))) bool is_pool(const GompPool* pool) {
  constexpr unsigned kMostRoom = 1 << 16, kWordsOfAThread = 16;
  if (!is_mapped(pool, sizeof *pool) || pool->used < 2 || pool->used > pool->room ||
      pool->room > kMostRoom ||
      !is_mapped(static_cast<const void*>(pool->threads), 2 * sizeof(void*)))
    return false;
  const GompPool* const* second = pool->threads[1];
  return is_mapped(static_cast<const void*>(second), kWordsOfAThread * sizeof(void*)) &&
         std::find(second, second + kWordsOfAThread, pool) != second + kWordsOfAThread;
}

}  // namespace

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
  locals_ = library.thread_locals();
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

void OpenMp::undo_binding(cpu_set_t& cpus) const {
  if (!has_started() || cpus_in_place_ == nullptr || list_place_ == nullptr) return;
  const KeepAffinity keep(llvm_threads_ != nullptr);
  cpu_set_t all{};
  for (int place = 0; place < places_(); ++place) {
    int listed[CPU_SETSIZE];
    const int count = cpus_in_place_(place);
    if (count > CPU_SETSIZE) return;
    list_place_(place, listed);
    for (const int cpu : std::span(listed, count)) CPU_SET(cpu, &all);
    if (place == 0 && !CPU_EQUAL(&all, &cpus)) return;
  }
  CPU_OR(&cpus, &cpus, &all);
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
