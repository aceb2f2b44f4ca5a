// OpenBLAS's controls, for programs written against them.
#include <cstring>
#include <initializer_list>

#ifndef KERF_STATIC
#include <dlfcn.h>
#include <link.h>
#endif

#include <cstdio>

#include "driver/context.h"
#include "driver/runtime/cpus.h"
#include "driver/runtime/host/host_threads.h"
#include "driver/runtime/system.h"
#include "driver/runtime/thread_count.h"

namespace {

#ifndef KERF_STATIC

struct Search {
  int to_skip;
  char path[1024];
};

int find_openblas(dl_phdr_info* library, std::size_t /*size*/, void* argument) {
  Search& search = *static_cast<Search*>(argument);
  const char* slash = std::strrchr(library->dlpi_name, '/');
  if (slash == nullptr || std::strstr(slash, "openblas") == nullptr || search.to_skip-- > 0)
    return 0;
  std::snprintf(search.path, sizeof search.path, "%s", library->dlpi_name);
  return 1;
}

void set_in(void* library, int count) {
  for (const char* name : {"openblas_set_num_threads", "openblas_set_num_threads64_",
                           "scipy_openblas_set_num_threads", "scipy_openblas_set_num_threads64_"}) {
    if (const auto setter = reinterpret_cast<void (*)(int)>(dlsym(library, name)))
      return setter(count);
  }
}

// An OpenBLAS under a preloaded Kerf still runs LAPACK on threads of its own. It may be next in
// line for this name, or loaded privately, as Python's extensions do.
void set_in_every_openblas(int count) {
  const kerf::KeepErrno keep;
  set_in(RTLD_NEXT, count);
  // One at a time, since dlopen must not be called while the list is being walked.
  for (int found = 0;; ++found) {
    Search search{found, ""};
    if (dl_iterate_phdr(find_openblas, &search) == 0) break;
    if (void* library = dlopen(search.path, RTLD_LAZY | RTLD_NOLOAD)) {
      set_in(library, count);
      dlclose(library);
    }
  }
  dlerror();
}

#endif

}  // namespace

// Wheels and Julia add 64_ to each name. The integers are 32-bit all the same.
#define KERF_ALSO(other, name) decltype(name) other __attribute__((alias(#name)));
#define KERF_QUERY(name, value) \
  int name() { return value; }  \
  KERF_ALSO(name##_, name) KERF_ALSO(name##64_, name) KERF_ALSO(name##_64_, name)

#pragma GCC visibility push(default)
extern "C" {

void openblas_set_num_threads(int count) {
#ifndef KERF_STATIC
  // FlexiBLAS reaches its own setters through the dynamic linker, which leads back here.
  static constinit std::atomic<bool> passing_on{false};
  if (!passing_on.exchange(true)) {
    const int passed = count > 0 ? count : kerf::default_thread_limit();
    set_in_every_openblas(passed);
    kerf::note_count_passed_to_openblas(passed);
    passing_on = false;
  }
#endif
  kerf::set_thread_limit(count);
}
KERF_ALSO(openblas_set_num_threads64_, openblas_set_num_threads)

void openblas_set_num_threads_(const int* count) { openblas_set_num_threads(*count); }
KERF_ALSO(openblas_set_num_threads_64_, openblas_set_num_threads_)

// OpenBLAS itself calls this, through the dynamic linker. So where there is one, the count is
// OpenBLAS's, and Kerf follows it as it does any count of a BLAS that it has displaced.
void goto_set_num_threads(int count) {
  bool passed_on = false;
  for (const kerf::HostThreads::Blas& blas : kerf::HostThreads::now().displaced)
    if (blas.goto_setter != nullptr) blas.goto_setter(count), passed_on = true;
  if (!passed_on) kerf::set_thread_limit(count);
}

int openblas_set_num_threads_local(int count) {
  const int before = kerf::thread_limits().own;
  kerf::set_local_thread_limit(count);
  return before;
}

KERF_QUERY(openblas_get_num_threads, kerf::thread_limits().own)
KERF_QUERY(openblas_get_num_procs, kerf::cpu_counts().cpus)
KERF_QUERY(openblas_get_parallel, 1)  // It has threads of its own.

const char* openblas_get_config() { return "Kerf " KERF_VERSION; }
KERF_ALSO(openblas_get_config64_, openblas_get_config)

const char* openblas_get_corename() { return kerf::current_context().name; }
KERF_ALSO(openblas_get_corename64_, openblas_get_corename)
}
#pragma GCC visibility pop
