// The modules of the process, which are the program and its libraries, and the order in which the
// loader searches them for a symbol. This is Kerf's one walk. It reads only what has changed.
#pragma once

#include "driver/runtime/host/library.h"
#include "driver/runtime/host/loader.h"

namespace kerf {

struct Module : Library {
  const link_map* map = nullptr;
  std::uint64_t walked_at = 0;  // The count of loads.
  int root = 0;                 // The module whose opening brought this one: 0 is the program.
  std::span<const std::uint16_t> needs;
  bool is_needed = false, is_global = false, is_kept = false;
  bool is_bound = false;  // No slot of it is left for Kerf to rewrite.
};

// The definition that the loader would have chosen without Kerf.
struct Provider {
  Module* module = nullptr;
  bool is_beside_kerf = false;  // The importer names Kerf first, and so was built for it.
};

class Modules {
 public:
  // Nothing of them may be used after `work` returns, unless it is kept. `is_loading` says that
  // this thread is running constructors.
  static void hold(Callback<Modules&> work, bool is_loading = false);

  // All but those that another thread may still be loading, if there are any.
  std::span<Module> ready() { return {modules_, ready_}; }
  bool all_are_ready() const { return ready_ == count_; }
  // Null where libkerf.a is inside a plugin.
  Module* kerf() { return at(this); }
  // The one that holds this address, or null.
  Module* at(const void* address);

  // Whether the loader would find Kerf's names for this module, or for any.
  bool reaches_kerf(const Module& importer);
  bool any_reaches_kerf() { return kerf() != nullptr && (kerf()->is_global || kerf()->is_needed); }
  // The module in which the loader finds a symbol, be that Kerf.
  Module* definer(const Module& importer, const char* symbol);
  // The same without Kerf, had the importer been opened with RTLD_DEEPBIND. Null if that would
  // change nothing.
  Module* deep_provider_of(const Module& importer, const char* symbol);
  bool comes_before_kerf(const Module& module);
  // With `came_by_name` the importer looked the name up itself, and got Kerf's. So what comes
  // before Kerf is no provider, and nor is the importer.
  Provider provider_of(const Module& importer, const char* symbol, bool came_by_name = false);

  // So that no other thread can unload it in the middle of a call. False if that cannot be now.
  bool keep(Module& module);

 private:
  // Linux's usual limit on mappings allows fewer.
  static constexpr std::size_t kMostModules = 16384, kMostNeeds = 16 * kMostModules;

  void walk(bool may_trust_newcomers);
  std::size_t count_unchanged();
  void find_needs(std::size_t first);
  void find_globals();
  template <class Test>
  Module* first_of_needs(const Module& module, Test test);
  template <class Test>
  Module* first_in_scope(const Module& importer, Test test);

  const Loader* loader_ = nullptr;
  std::uint64_t ready_at_ = 0;
  std::size_t count_ = 0, ready_ = 0, global_count_ = 0;
  Module modules_[kMostModules];
  std::uint16_t needs_[kMostNeeds] = {}, globals_[kMostModules] = {}, queue_[kMostModules] = {};
};

}  // namespace kerf
