#include "driver/runtime/host/survey.h"

#include <sys/auxv.h>

#include <algorithm>

#include "driver/runtime/system.h"

// The _dl_find_object of glibc 2.35, which takes no lock. It is declared here so that Kerf builds
// and runs without it, and then knows only the libraries that the program started with.
struct FoundObject {
  std::uint64_t flags;
  void *start, *end;
  const link_map* map;
  std::uint64_t rest[8];
};
extern "C" [[gnu::weak, gnu::visibility("default")]] int find_object(
    const void* address, FoundObject* found) __asm__("_dl_find_object");

namespace kerf {
namespace {

// Null if the library has been unloaded, or is not yet ready to be called.
const link_map* map_of(const void* dynamic_section) {
  FoundObject found;
  const bool is_there =
      find_object(dynamic_section, &found) == 0 && found.map->l_ld == dynamic_section;
  return is_there ? found.map : nullptr;
}

template <class Visit>
void for_each_library(Visit visit) {
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void* argument) {
        return (*static_cast<Visit*>(argument))(Library(*info)), 0;
      },
      &visit);
}

// dl_iterate_phdr waits for any other thread that is inside it, and that thread may be waiting for
// the caller: threadpoolctl's needs Python's lock. So a thread is started for the walk, and the
// caller waits for it only so long.
constexpr std::int64_t kPatienceNanoseconds = 1'000'000'000;
constinit std::atomic<std::int64_t> walk_deadline{0};  // 0 unless one is under way.
// These belong to whoever has set the deadline.
constinit pthread_t walker{};
constinit std::atomic<bool> walker_is_unjoined{false};

bool wait_for_the_walk() {
  std::int64_t deadline = 0;
  wait_until([&] { return (deadline = walk_deadline) == 0 || nanoseconds_now() > deadline; });
  return deadline == 0;
}

bool begin_a_walk() {
  for (std::int64_t none = 0; wait_for_the_walk(); none = 0) {
    if (!walk_deadline.compare_exchange_strong(none, nanoseconds_now() + kPatienceNanoseconds))
      continue;
    if (walker_is_unjoined.exchange(false)) pthread_join(walker, nullptr);
    return true;
  }
  return false;
}

// A child would inherit the loader's lock from a walk, and never get it back.
[[gnu::constructor(kOutermost)]] void prepare_for_forks() {
  pthread_atfork([] { wait_for_the_walk(); }, nullptr,
                 [] { walk_deadline = 0, walker_is_unjoined = false; });
}

[[gnu::destructor(kOutermost)]] void join_the_walker() {
  if (begin_a_walk()) walk_deadline = 0;
}

}  // namespace

void Sources::walk(bool (*note)(void*, const Library&, const Standing&), void* findings) {
  // The dynamic loader is listed after what the program names itself, and before all that is
  // opened. NOLINTNEXTLINE(performance-no-int-to-ptr)
  const auto* loader = reinterpret_cast<const void*>(getauxval(AT_BASE));
  Standing standing{};
  bool loader_is_passed = false;
  for_each_library([&](const Library& library) {
    if (library.contains(&walker)) standing = {library.name(), !loader_is_passed, false};
    loader_is_passed |= loader != nullptr && library.contains(loader);
  });
  is_from_start_ = standing.is_from_start;
  const void** next = kept_;
  bool is_ready = true;
  for_each_library([&](const Library& library) {
    const void* dynamic = library.dynamic_section();
    if (dynamic == nullptr || !is_ready) return;
    // Another thread may be loading this one, and then those after it too.
    is_ready = find_object == nullptr || map_of(dynamic) != nullptr;
    if (!is_ready) return;
    last_ = dynamic;
    if (library.contains(&walker)) {
      standing.is_passed = true;
    } else if (next < std::end(kept_) && note(findings, library, standing)) {
      *next++ = dynamic;
    }
  });
}

bool Sources::are_loaded() const {
  if (find_object == nullptr) return is_from_start_ || kept_[0] == nullptr;
  return std::ranges::all_of(
      kept_, [](const void* one) { return one == nullptr || map_of(one) != nullptr; });
}

// A library is always added at the end of the list.
bool Sources::have_a_newcomer() const {
  if (find_object == nullptr || last_ == nullptr) return false;
  const link_map* last = map_of(last_);
  return last == nullptr || __atomic_load_n(&last->l_next, __ATOMIC_RELAXED) != nullptr;
}

bool walk_without_hanging(void (*walk)()) {
  const KeepErrno keep;
  const NoCancellation no_cancellation;
  if (find_object == nullptr || !begin_a_walk()) return false;
  // The walker may outlive this call, so what it needs is not on the stack.
  static constinit std::atomic<void (*)()> pending{nullptr};
  static constinit std::atomic<int> unfinished{0};
  pending = walk;
  unfinished = 2;
  // Whichever of the caller and the walker is done last ends the walk.
  constexpr auto kRun = [](void*) -> void* {
    pending.load()();
    if (--unfinished == 0) walk_deadline = 0;
    return nullptr;
  };
  const bool has_walker = !is_only_thread() && start_thread(walker, kRun, nullptr);
  if (!has_walker) kRun(nullptr);
  wait_until([] { return unfinished == 1 || nanoseconds_now() > walk_deadline; });
  const bool is_done = unfinished == 1;
  if (has_walker && is_done) {
    pthread_join(walker, nullptr);
  } else {
    walker_is_unjoined = has_walker;
  }
  if (--unfinished == 0) walk_deadline = 0;
  return is_done;
}

}  // namespace kerf
