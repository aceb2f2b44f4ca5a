// Access to the dynamic loader that never waits for it. dlopen and dl_iterate_phdr would, and the
// thread that holds their locks may be waiting for Kerf's caller: in a constructor, or as
// threadpoolctl does for Python's lock.
#pragma once

#include <link.h>

#include <atomic>

#include "driver/runtime/callback.h"

// Where the loader counts the libraries that it has ever loaded. Every exported name reads it.
extern "C" [[gnu::visibility("hidden")]] std::atomic<const std::uint64_t*> kerf_load_counter;

namespace kerf {

std::uint64_t load_count();

class Loader {
 public:
  // While `work` runs, no library comes or goes, and no other thread is in here.
  static void hold(Callback<const Loader&> work);
  // The latter alone. These nest, and a fork takes them, so that its child inherits no lock.
  static void lock(), unlock(), unlock_in_child();

  // libkerf.a has no dlopen, and knows only the libraries that the program started with.
  static const bool kSeesLaterLibraries;

  // In the order of loading. The map is null under a loader that Kerf does not recognize.
  void for_each_library(Callback<const dl_phdr_info&, const link_map*> visit) const;
  // The scope that all libraries search first, in its order. Empty under such a loader.
  void for_each_global(Callback<const link_map*> visit) const;
  // The names by which it has been asked for. Symbolic links make them many.
  static void for_each_alias(const link_map& map, Callback<const char*> visit);

  // For good. False if this cannot be done now.
  bool keep_loaded(const char* path) const;

  // The calls of dlopen that this thread is within; or -1 if another thread may be in one, whose
  // libraries are not ready.
  int depth = -1;
};

}  // namespace kerf
