// OpenBLAS's controls, for programs written against them.
#include "driver/context.h"
#include "driver/runtime/host/modules.h"
#include "driver/runtime/machine/cpus.h"
#include "driver/runtime/thread_count.h"
#include "interface/host/other_libraries.h"
#include "interface/names.h"

namespace kerf {
namespace {

// An OpenBLAS under a preloaded Kerf still runs LAPACK on threads of its own.
void set_in_every_openblas(int count) {
  constexpr int kMostCopies = 16;
  void (*setters[kMostCopies])(int);
  int found = 0;
  Modules::hold([&](Modules& modules) {
    for (Module& module : modules.ready()) {
      for (const ThreadControl& control : kOpenBlasControls) {
        const auto setter = module.find<void(int)>(control.setter);
        if (setter != nullptr && found < kMostCopies && module.find("kerf_version") == nullptr &&
            !modules.comes_before_kerf(module) && modules.keep(module))
          setters[found++] = setter;
      }
    }
  });
  for (const auto setter : std::span(setters, found)) setter(count);
  note_count_passed_to_openblas(count);
}

}  // namespace

extern "C" {

void kerf_openblas_set_num_threads(int count) {
  // FlexiBLAS reaches its own setters through the dynamic linker, which leads back here.
  static constinit std::atomic<bool> passing_on{false};
  if (Loader::kSeesLaterLibraries && !passing_on.exchange(true)) {
    set_in_every_openblas(count > 0 ? count : default_thread_limit());
    passing_on = false;
  }
  set_thread_limit(count);
}

void kerf_openblas_set_num_threads_(const int* count) { kerf_openblas_set_num_threads(*count); }

// A program restores the count by setting what this returned. If that is the process's, the thread
// must follow the process again.
int kerf_openblas_set_num_threads_local(int count) {
  const int before = thread_limits().own;
  set_local_thread_limit(0);
  if (count != thread_limits().own) set_local_thread_limit(count);
  return before;
}

void kerf_goto_set_num_threads(int count) { set_thread_limit(count); }
int kerf_openblas_get_num_threads() { return thread_limits().own; }
int kerf_openblas_get_num_procs() { return cpu_counts().cpus; }
int kerf_openblas_get_parallel() { return 1; }  // It has threads of its own.
const char* kerf_openblas_get_corename() { return current_context().name; }
const char* kerf_openblas_get_config() { return "Kerf " KERF_VERSION; }
// Programs choose their integers by this word.
const char* kerf_openblas_get_config64_() { return "Kerf " KERF_VERSION " USE64BITINT"; }
}

// Wheels and Julia add 64_ to each name. The integers are 32-bit all the same.
#define KERF_CONTROL(name)            \
  KERF_SUPPORT(globl, name, kSupport) \
  KERF_SUPPORT_AS(globl, name##64_, kerf_##name, kSupport)
#define KERF_QUERY(name)                                 \
  KERF_CONTROL(name)                                     \
  KERF_SUPPORT_AS(globl, name##_, kerf_##name, kSupport) \
  KERF_SUPPORT_AS(globl, name##_64_, kerf_##name, kSupport)

KERF_CONTROL(openblas_set_num_threads)
KERF_CONTROL(openblas_set_num_threads_)
KERF_CONTROL(openblas_get_corename)
KERF_QUERY(openblas_get_num_threads)
KERF_QUERY(openblas_get_num_procs)
KERF_QUERY(openblas_get_parallel)
KERF_SUPPORT(globl, openblas_set_num_threads_local, kSupport)
KERF_SUPPORT(globl, openblas_get_config64_, kSupport)
KERF_EXPORT(KERF_STUB(globl, openblas_get_config, kerf_openblas_get_config,
                      kerf_openblas_get_config64_, kerf_kind_openblas_get_config64_))
// OpenBLAS itself calls this, through the dynamic linker. Kerf then follows its count.
KERF_SUPPORT(globl, goto_set_num_threads, kProvidersOwn)

}  // namespace kerf
