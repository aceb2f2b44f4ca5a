#include "driver/runtime/host/modules.h"

#include <algorithm>
#include <cstring>

namespace kerf {
namespace {

const char* without_folder(const char* path) {
  const char* slash = std::strrchr(path, '/');
  return slash != nullptr ? slash + 1 : path;
}

// Whether the loader has taken this module for a DT_NEEDED.
bool answers_to(const Module& module, const char* needed) {
  bool answers = false;
  const auto compare = [&](const char* name) { answers |= std::strcmp(name, needed) == 0; };
  compare(module.path());
  if (needed[0] == '$' || module.map == nullptr) {
    needed = without_folder(needed);
    compare(without_folder(module.path()));
    module.for_each_string(DT_SONAME, compare);
  } else {
    Loader::for_each_alias(*module.map, compare);
  }
  return answers;
}

}  // namespace

void Modules::hold(Callback<Modules&> work, bool is_loading) {
  static constinit Modules all;
  Loader::hold([&](const Loader& loader) {
    const Loader* outer = all.loader_;
    all.loader_ = &loader;
    if (outer == nullptr && (Loader::kSeesLaterLibraries || all.count_ == 0))
      all.walk(is_loading || loader.depth >= 0);
    work(all);
    all.loader_ = outer;
  });
}

// A library joins the end of the list. So after n loads, only the last n can be new, even one that
// has taken the very address of another.
std::size_t Modules::count_unchanged() {
  std::size_t listed = 0, same = 0;
  loader_->for_each_library([&](const dl_phdr_info& info, const link_map*) {
    if (same == listed++ && same < ready_ && modules_[same].segments().data() == info.dlpi_phdr)
      ++same;
  });
  same = std::min(same, listed - std::min<std::size_t>(listed, load_count() - ready_at_));
  return same < count_ ? modules_[same].root : same;
}

void Modules::walk(bool may_trust_newcomers) {
  const std::size_t first = count_unchanged();
  const std::uint64_t loads = load_count();
  count_ = 0;
  loader_->for_each_library([&](const dl_phdr_info& info, const link_map* map) {
    if (count_ == kMostModules) return;
    if (count_ >= first) modules_[count_] = {Library(info), map, loads};
    ++count_;
  });
  find_needs(first);
  while (!Loader::kSeesLaterLibraries && modules_[count_ - 1].root != 0) --count_;
  ready_ = may_trust_newcomers ? count_ : first;
  if (all_are_ready()) ready_at_ = loads;
  find_globals();
}

// The libraries that one dlopen brings follow their root, which needs them all, if through others.
void Modules::find_needs(std::size_t first) {
  auto* next = const_cast<std::uint16_t*>(
      first == 0 ? needs_ : std::to_address(modules_[first - 1].needs.end()));
  for (std::size_t index = first, root = first, last = first; index < count_; ++index) {
    if (index > last) root = last = index;
    const std::uint16_t* begin = next;
    modules_[index].for_each_string(DT_NEEDED, [&](const char* needed) {
      std::size_t other = 0;
      while (other < count_ && !answers_to(modules_[other], needed)) ++other;
      if (other == count_ || next == std::end(needs_)) return;
      *next++ = static_cast<std::uint16_t>(other);
      modules_[other].is_needed = true;
      last = std::max(last, other);
    });
    modules_[index].root = static_cast<int>(root);
    modules_[index].needs = {begin, next};
  }
}

void Modules::find_globals() {
  global_count_ = 0;
  const auto add = [&](Module& module) {
    module.is_global = true;
    globals_[global_count_++] = static_cast<std::uint16_t>(&module - modules_);
  };
  loader_->for_each_global([&](const link_map* map) {
    Module* module = std::ranges::find(modules_, modules_ + count_, map, &Module::map);
    if (module != modules_ + count_) add(*module);
  });
  if (global_count_ != 0) return;
  // The loader does not say. To take Kerf for global costs only questions that were not needed.
  for (Module& module : std::span(modules_, count_))
    if (module.root == 0 || module.contains(this)) add(module);
}

Module* Modules::at(const void* address) {
  for (Module& module : std::span(modules_, count_))
    if (module.contains(address)) return &module;
  return nullptr;
}

// The module itself, and then all that it needs, breadth first.
template <class Test>
Module* Modules::first_of_needs(const Module& module, Test test) {
  std::uint16_t* end = queue_;
  *end++ = static_cast<std::uint16_t>(&module - modules_);
  for (const std::uint16_t* one = queue_; one != end; ++one) {
    if (test(modules_[*one])) return &modules_[*one];
    for (const std::uint16_t needed : modules_[*one].needs)
      if (std::find(queue_, end, needed) == end) *end++ = needed;
  }
  return nullptr;
}

// What became global only after the importer came can have served only what nothing else did.
template <class Test>
Module* Modules::first_in_scope(const Module& importer, Test test) {
  const std::span globals(globals_, global_count_);
  for (const std::uint16_t one : globals)
    if (modules_[one].root <= importer.root && test(modules_[one])) return &modules_[one];
  if (Module* found = first_of_needs(modules_[importer.root], test)) return found;
  for (const std::uint16_t one : globals)
    if (test(modules_[one])) return &modules_[one];
  return nullptr;
}

bool Modules::reaches_kerf(const Module& importer) {
  return first_in_scope(importer, [&](const Module& one) { return one.contains(this); }) != nullptr;
}

Module* Modules::definer(const Module& importer, const char* symbol) {
  return first_in_scope(importer, [=](const Module& one) { return one.find(symbol) != nullptr; });
}

Module* Modules::deep_provider_of(const Module& importer, const char* symbol) {
  if (importer.root == 0) return nullptr;
  return first_of_needs(modules_[importer.root], [&](const Module& one) {
    return !one.contains(this) && one.find(symbol) != nullptr;
  });
}

bool Modules::comes_before_kerf(const Module& module) {
  for (const std::uint16_t one : std::span(globals_, global_count_))
    if (&modules_[one] == &module || modules_[one].contains(this)) return &modules_[one] == &module;
  return false;
}

Provider Modules::provider_of(const Module& importer, const char* symbol, bool came_by_name) {
  const Module* own = kerf();
  const auto provides = [&](const Module& one) {
    return &one != own && one.find(symbol) != nullptr &&
           !(came_by_name && (&one == &importer || comes_before_kerf(one)));
  };
  for (const Module* linker :
       std::initializer_list<const Module*>{&importer, &modules_[importer.root]}) {
    const Module* first =
        first_of_needs(*linker, [&](const Module& one) { return &one == own || provides(one); });
    if (first == own) return {first_of_needs(*linker, provides), true};
    if (first != nullptr) break;
  }
  return {first_in_scope(importer, provides), false};
}

// Opening a library again would run its constructors, if they are yet to come.
bool Modules::keep(Module& module) {
  const bool is_initialized =
      loader_->depth == 0 || (loader_->depth == 1 && module.root != modules_[count_ - 1].root);
  if (!module.is_kept)
    module.is_kept = module.root == 0 || (is_initialized && loader_->keep_loaded(module.path()));
  return module.is_kept;
}

}  // namespace kerf
