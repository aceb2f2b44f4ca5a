#include "interface/host/lifecycle.h"

#include <pthread.h>

#include "driver/runtime/crew.h"
#include "driver/runtime/host/borrowed.h"
#include "driver/runtime/host/loader.h"
#include "driver/runtime/host/openmp.h"
#include "driver/runtime/machine/cpus.h"
#include "driver/runtime/scratch.h"
#include "driver/runtime/thread_count.h"
#include "interface/host/binding.h"
#include "interface/host/other_libraries.h"
#include "interface/trace/summary.h"

namespace kerf {
namespace {

// Whatever has libkerf.a inside may call it from its own constructors and destructors, so Kerf's
// run before and after those.
constexpr int kOutermost = 101;

constinit std::atomic<bool> is_loaded{false};

// Only the thread that forked is left, and the child may go on to change its variables or affinity.
void in_child() {
  Loader::unlock_in_child();
  forget_workers();
  forget_callers();
  forget_lent_pool();
  forget_openmp_teams();
  Scratch::forget_borrowers();
  read_thread_variables_again();
  count_cpus_again();
  clear_summary();
}

[[gnu::destructor(kOutermost)]] void at_unload() {
  is_loaded = false;
  dismiss_workers();  // Before anything that they use.
  print_summary();
  Scratch::release_idle();
  forget_local_thread_limits();
  forget_crews();
}

}  // namespace

[[gnu::constructor(kOutermost)]] void at_load() {
  remember_thread_variables();
  pthread_atfork(Loader::lock, Loader::unlock, in_child);
  bind_newcomers();
  is_loaded = true;
}

#ifndef KERF_STATIC
// The start-up code that glibc links into every library calls this, for a profiler's sake, before
// the library's constructors. So a module is bound before it can call Kerf or copy an address. One
// that lacks that code is bound at its first call.
extern "C" [[gnu::visibility("default")]] void as_a_library_starts() asm("__gmon_start__");
void as_a_library_starts() {
  if (!is_loaded) return;
  bind_newcomers();
  limit_new_libraries(__builtin_return_address(0));
}
#endif

}  // namespace kerf
