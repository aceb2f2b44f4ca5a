// OpenBLAS's thread controls, for programs written against them.
#include <cstring>
#include <initializer_list>

#ifndef KERF_STATIC
#include <dlfcn.h>
#include <link.h>
#endif

#include <cstdio>

#include "driver/runtime/system.h"
#include "driver/runtime/thread_count.h"

extern "C" [[gnu::visibility("default")]] void openblas_set_num_threads(int count);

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
    const auto setter = reinterpret_cast<void (*)(int)>(dlsym(library, name));
    if (setter != nullptr && setter != openblas_set_num_threads) return setter(count);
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

void openblas_set_num_threads(int count) {
  kerf::set_thread_limit(count);
#ifndef KERF_STATIC
  set_in_every_openblas(count > 0 ? count : kerf::thread_limit());
#endif
}

extern "C" [[gnu::visibility("default")]] int openblas_get_num_threads() {
  return kerf::thread_limit();
}
