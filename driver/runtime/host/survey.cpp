#include "driver/runtime/host/survey.h"

#include <dlfcn.h>
#include <sys/auxv.h>

#include <algorithm>
#include <cstdio>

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

#ifdef KERF_STATIC
// Without dlopen, nothing can keep a library loaded.
bool sees_later_libraries() { return false; }
bool keep_loaded(const char* /*path*/, const void* /*dynamic_section*/) { return false; }
#else
bool sees_later_libraries() { return find_object != nullptr; }

// False if the library is no longer the one that was seen.
bool keep_loaded(const char* path, const void* dynamic_section) {
  // So that later walks need not wait for the loader. Only one walk runs at a time.
  static constinit const void* already[24] = {};
  if (std::ranges::count(already, dynamic_section) != 0) return true;
  void* handle = dlopen(path, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  const link_map* map = nullptr;
  const bool kept = handle != nullptr &&
                    dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&map)) == 0 &&
                    map->l_ld == dynamic_section;
  if (handle != nullptr) dlclose(handle);
  dlerror();  // The program must not find our failure there.
  if (const auto vacant = std::ranges::find(already, nullptr); kept && vacant != std::end(already))
    *vacant = dynamic_section;
  return kept;
}
#endif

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

constinit std::atomic<bool> was_opened_globally{false};

// dl_iterate_phdr and dlopen wait for any other thread that is inside them, and that thread may be
// waiting for the caller: threadpoolctl's needs Python's lock. So a thread is started for the walk,
// and the caller waits for it only so long.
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

std::optional<const void*> walk_libraries(NoteLibrary* note, void* findings, bool at_load) {
  // The dynamic loader is listed after what the program names itself, and before all that is
  // opened. NOLINTNEXTLINE(performance-no-int-to-ptr)
  const auto* loader = reinterpret_cast<const void*>(getauxval(AT_BASE));
  Standing standing{};
  const auto pass = [&](const Library& library) {
    standing.loader_is_passed |= loader != nullptr && library.contains(loader);
  };
  for_each_library([&](const Library& library) {
    if (library.contains(&walker))
      standing.own_name = library.name(), standing.is_global = !standing.loader_is_passed;
    pass(library);
  });
  standing.is_global |= was_opened_globally;
  standing.loader_is_passed = false;

  struct Kept {
    const void* dynamic_section;
    char path[1024];
  } kept[8];
  Kept* next = kept;
  const void* last = nullptr;
  bool is_ready = true;
  for_each_library([&](const Library& library) {
    const void* dynamic = library.dynamic_section();
    if (dynamic == nullptr || !is_ready) return;
    // Another thread may be loading this one, and then those after it too.
    is_ready = at_load || map_of(dynamic) != nullptr;
    if (!is_ready) return;
    last = dynamic;
    pass(library);
    // Its names then also hide those of the libraries that were opened before it.
    standing.is_passed |= was_opened_globally && standing.loader_is_passed;
    if (library.contains(&walker)) {
      standing.is_passed = true;
    } else if (next < std::end(kept) && note(findings, library, standing)) {
      // What the program started with stays anyway.
      if (!standing.loader_is_passed || (at_load && standing.is_global)) return;
      next->dynamic_section = dynamic;
      std::snprintf(next->path, sizeof next->path, "%s", library.path());
      ++next;
    }
  });
  const bool all_stay = std::all_of(
      kept, next, [](const Kept& one) { return keep_loaded(one.path, one.dynamic_section); });
  return all_stay ? std::optional(last) : std::nullopt;
}

void note_opened_globally() { was_opened_globally = true; }

// A library is always added at the end of the list.
bool has_a_newcomer(const void* last) {
  if (!sees_later_libraries() || last == nullptr) return false;
  const link_map* map = map_of(last);
  return map == nullptr || __atomic_load_n(&map->l_next, __ATOMIC_RELAXED) != nullptr;
}

std::optional<Library> library_at(const void* address) {
  FoundObject found;
  if (find_object == nullptr || find_object(address, &found) != 0) return std::nullopt;
  return Library(*found.map);
}

bool walk_without_hanging(void (*walk)()) {
  const KeepErrno keep;
  const NoCancellation no_cancellation;
  if (!sees_later_libraries() || !begin_a_walk()) return false;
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
