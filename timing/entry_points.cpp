// What python/kerf_blas/_counting.py calls. A negative result is a failure, whose cause is in
// errno.
#include <dlfcn.h>

#include <cerrno>

#include "timing/slots.h"
#include "timing/timers.h"

namespace kerf::timing {
namespace {

constinit std::atomic<Tallies*> own_tallies{nullptr};

template <class Function>
Function* in_kerf(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

}  // namespace

struct Totals {
  std::uint64_t processes, inner_calls, omissions;
};
using Visit = void(const char* routine, int is_served, std::uint64_t calls,
                   std::uint64_t nanoseconds);

#pragma GCC visibility push(default)
extern "C" {

// Returns the descriptor of an empty file of tallies.
int kerf_timing_create(const char* label) { return Tallies::create_file(label); }

// From now on, the calls of this process and its forks count in that file. It can be done once.
int kerf_timing_start(const char* path) {
  const auto watch_modules = in_kerf<void(void (*)())>("kerf_private_watch_modules");
  const auto serves = in_kerf<Serves>("kerf_private_serves");
  if (watch_modules == nullptr || serves == nullptr) {
    errno = ENOSYS;
    return -1;
  }
  Tallies* tallies = Tallies::map(path);
  if (tallies == nullptr) return -1;
  if (Tallies* none = nullptr; !own_tallies.compare_exchange_strong(none, tallies)) {
    tallies->unmap();
    errno = EALREADY;
    return -1;
  }
  count_into(*tallies, serves);
  watch_modules(time_new_modules);
  return 0;
}

// With no path, it reads the tallies in which this process counts.
int kerf_timing_read(const char* path, Totals* totals, Visit* visit) {
  Tallies* tallies = path != nullptr ? Tallies::map(path) : own_tallies.load();
  if (tallies == nullptr) return -1;
  *totals = {tallies->processes, tallies->inner_calls, tallies->omissions};
  for (const Tally& tally : tallies->routines) {
    for (const Tally::Share* share : {&tally.served, &tally.not_served})
      if (const std::uint64_t calls = share->calls)
        visit(tally.routine.text, share == &tally.served ? 1 : 0, calls, share->nanoseconds);
  }
  if (path != nullptr) tallies->unmap();
  return 0;
}
}
#pragma GCC visibility pop

}  // namespace kerf::timing
