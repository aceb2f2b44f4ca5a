// glibc has no function that tells without a lock whether a library has come, or what is in the
// global scope. So Kerf reads the loader's own variables, once it has checked their layout against
// what dl_iterate_phdr says. Under any other layout, it has only that function.
#include "driver/runtime/host/loader.h"

#include <dlfcn.h>

#include <algorithm>

#include "driver/runtime/host/library.h"
#include "driver/runtime/system.h"

namespace kerf {
namespace {

#ifdef KERF_STATIC
constexpr bool kIsStatic = true;
#else
constexpr bool kIsStatic = false;
#endif

// How glibc's structures begin.
struct Mutex {
  int word, depth, owner, users, kind;
  std::uint64_t rest[sizeof(pthread_mutex_t) / 8 - 3];
};
struct Alias {
  const char* name;
  const Alias* next;
};
struct Map : link_map {
  const Map* itself;
  long space;
  const Alias* aliases;
};
struct Scope {
  const link_map* const* maps;
  unsigned count;
};
struct Variables {
  const Map* program;
  unsigned count;
  const Scope* global;
};
struct Segments {
  const ElfW(Phdr) * first;
  ElfW(Addr) entry_point;
  ElfW(Half) count;
};

constinit const Variables* variables = nullptr;
// dlopen and dlclose hold the first throughout, and the second while they change the list of
// libraries. dl_iterate_phdr holds the second. So whoever has either one can read the list.
constinit Mutex* locks = nullptr;
constinit std::size_t word_of_segments = 0;  // Within a Map.

constexpr std::uint64_t kNeverCounted = ~std::uint64_t{0}, kCountedOnce = 1;
constinit pthread_mutex_t own_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

const Segments& segments_of(const link_map* map) {
  return *reinterpret_cast<const Segments*>(reinterpret_cast<void* const*>(map) + word_of_segments);
}

// Called from dl_iterate_phdr, so this thread owns the second lock. The counter follows that, or
// since glibc 2.35 a third.
int recognize(dl_phdr_info* info, std::size_t /*size*/, void* first) {
  auto& program = *static_cast<dl_phdr_info*>(first);
  if (program.dlpi_phdr == nullptr) program = *info;
  const Library library(*info);
  auto* const start = library.find<std::uint64_t>("_rtld_global");
  if (start == nullptr) return 0;
  const auto self = static_cast<int>(syscall(SYS_gettid));
  for (std::uint64_t* word = start; library.contains(word + 4 * sizeof(Mutex) / 8); ++word) {
    auto* pair = reinterpret_cast<Mutex*>(word);
    if (pair[0].kind != PTHREAD_MUTEX_RECURSIVE || pair[1].owner != self) continue;
    const auto* counter = reinterpret_cast<std::uint64_t*>(pair + 2);
    if (*counter != info->dlpi_adds) counter = reinterpret_cast<std::uint64_t*>(pair + 3);
    const auto* found = reinterpret_cast<Variables*>(start);
    const Map* map = found->program;
    if (*counter != info->dlpi_adds || found->count == 0 || found->count > info->dlpi_adds ||
        map->l_name != program.dlpi_name || map->itself != map || found->global->maps[0] != map)
      break;
    constexpr std::size_t kLeastWordsOfAMap = 120;
    while (word_of_segments < kLeastWordsOfAMap && segments_of(map).first != program.dlpi_phdr)
      ++word_of_segments;
    if (segments_of(map).first != program.dlpi_phdr || segments_of(map).count != program.dlpi_phnum)
      break;
    variables = found;
    locks = pair;
    kerf_load_counter = counter;
    break;
  }
  return 1;
}

bool is_recognized() {
  static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, [] {
    dl_phdr_info program{};
    if (!kIsStatic) dl_iterate_phdr(recognize, &program);
  });
  return variables != nullptr;
}

void iterate(Callback<const dl_phdr_info&> visit, bool only_first) {
  auto step = [&](const dl_phdr_info& info) {
    visit(info);
    return only_first ? 1 : 0;
  };
  dl_iterate_phdr([](dl_phdr_info* info, std::size_t,
                     void* one) { return (*static_cast<decltype(step)*>(one))(*info); },
                  &step);
}

pthread_mutex_t* if_free(Mutex& lock) {
  auto* mutex = reinterpret_cast<pthread_mutex_t*>(&lock);
  return pthread_mutex_trylock(mutex) == 0 ? mutex : nullptr;
}

}  // namespace

const bool Loader::kSeesLaterLibraries = !kIsStatic;

std::uint64_t load_count() {
  std::uint64_t count = __atomic_load_n(kerf_load_counter.load(), __ATOMIC_ACQUIRE);
  if (count == kNeverCounted)
    iterate([&](const dl_phdr_info& one) { count = one.dlpi_adds; }, true);
  return count;
}

void Loader::lock() { pthread_mutex_lock(&own_lock); }
void Loader::unlock() { pthread_mutex_unlock(&own_lock); }
void Loader::unlock_in_child() { own_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP; }

void Loader::hold(Callback<const Loader&> work) {
  const KeepErrno keep;
  const NoCancellation no_cancellation;
  const NoSignals no_signals;
  if (!is_recognized()) {
    const auto locked = [&](const dl_phdr_info&) {
      lock();
      work({.depth = kIsStatic || is_only_thread() ? 0 : -1});
      unlock();
    };
    return kIsStatic ? locked({}) : iterate(locked, true);
  }
  // If both stay taken this long, their holders are waiting for the caller, and change nothing.
  const std::int64_t deadline = nanoseconds_now() + 1'000'000'000;
  wait_until([&] {
    lock();
    pthread_mutex_t* held = if_free(locks[0]);
    const Loader loader{.depth = held != nullptr ? locks[0].depth - 1 : -1};
    if (held == nullptr) held = if_free(locks[1]);
    const bool is_still = held != nullptr || nanoseconds_now() > deadline;
    if (is_still) work(loader);
    if (held != nullptr) pthread_mutex_unlock(held);
    unlock();
    return is_still;
  });
}

void Loader::for_each_library(Callback<const dl_phdr_info&, const link_map*> visit) const {
  if (variables == nullptr) return iterate([&](auto& info) { visit(info, nullptr); }, false);
  for (const link_map* map = variables->program; map != nullptr; map = map->l_next)
    visit({map->l_addr, map->l_name, segments_of(map).first, segments_of(map).count}, map);
}

void Loader::for_each_global(Callback<const link_map*> visit) const {
  for (unsigned index = 0; variables != nullptr && index < variables->global->count; ++index)
    visit(variables->global->maps[index]);
}

void Loader::for_each_alias(const link_map& map, Callback<const char*> visit) {
  for (const Alias* one = static_cast<const Map&>(map).aliases; one != nullptr; one = one->next)
    visit(one->name);
}

bool Loader::keep_loaded([[maybe_unused]] const char* path) const {
#ifndef KERF_STATIC
  void* handle = depth >= 0 ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE) : nullptr;
  if (handle != nullptr) return dlclose(handle) == 0;
#endif
  return false;
}

}  // namespace kerf

constinit std::atomic<const std::uint64_t*> kerf_load_counter{
    kerf::kIsStatic ? &kerf::kCountedOnce : &kerf::kNeverCounted};
