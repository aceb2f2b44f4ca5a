#include "interface/host/binding.h"

#include <algorithm>
#include <utility>

#include "driver/runtime/host/modules.h"
#include "driver/runtime/host/published.h"
#include "driver/runtime/system.h"
#include "driver/runtime/variable.h"
#include "interface/host/conventions.h"
#include "interface/host/lifecycle.h"
#include "interface/host/thunks.h"

namespace kerf {

struct alignas(KERF_ROUTE_BYTES) Route {
  std::atomic<void*> target{nullptr};  // The trampoline, until it is decided.
  std::atomic<pthread_t> asker;
  Binding binding;
  std::uint64_t provider_walked_at = 0;
  Route* next_of_name = nullptr;
};

struct NameState {
  // The latest call through the exported name: its caller's code, and the route, or null for Kerf.
  struct LastCall {
    std::uint64_t loads;
    const char *begin, *end;
    Route* route;
  };

  std::atomic<std::uint64_t> opened_at;
  Route* routes;
  Published<LastCall> last;
};
static_assert(sizeof(Route) == KERF_ROUTE_BYTES && sizeof(NameState) <= 64);

#pragma GCC visibility push(hidden)
extern "C" {
[[gnu::used]] constinit Route kerf_routes[KERF_MOST_ROUTES];
extern char kerf_trampoline[], kerf_thunks[KERF_MOST_ROUTES][KERF_THUNK_BYTES];
// A static program may have none.
[[gnu::weak]] extern const Name kFirstName[] asm("__start_kerf_names"), kEndOfNames[] asm(
                                                                            "__stop_kerf_names");
}
#pragma GCC visibility pop

namespace {

// A static link takes only the files that are referred to.
[[gnu::used]] constexpr auto* kLinked = at_load;

// These change only under the loader's lock.
constinit std::size_t route_count = 0;
constinit bool takes_over = false;
constinit Watcher* after_binding = nullptr;
constinit std::atomic<bool> is_off{false};

bool is_disabled() {
  static constinit Variable<bool, 2> disabled{"KERF_DISABLE", {"0", "1"}, "0 or 1"};
  return disabled.get();
}

const Name* name_called(const Module& kerf, const char* symbol) {
  void* stub = symbol[0] != '_' ? kerf.find(symbol) : nullptr;  // Most symbols are C++'s.
  if (stub == nullptr) return nullptr;
  const Name* name = std::find_if(kFirstName + 0, kEndOfNames + 0,
                                  [=](const Name& one) { return one.stub.get() == stub; });
  return name != kEndOfNames ? name : nullptr;
}

template <class Test>
Route* find_route(const Name& name, Test test) {
  Route* route = name.state.get()->routes;
  while (route != nullptr && !test(route->binding)) route = route->next_of_name;
  return route;
}

Route* route_to(const Name& name, const Provider& provider) {
  return find_route(name, [&](const Binding& one) {
    return one.provider.is(*provider.module) && one.is_beside_kerf == provider.is_beside_kerf;
  });
}

// That of a provider that has gone, or else a fresh one. Null if they have run out.
Route* spare_route(Modules& modules, const Name& name) {
  Route* route = find_route(name, [&](const Binding& one) {
    const Module* now = modules.at(one.provider.segments().data());
    return now == nullptr || !now->is(one.provider);
  });
  if (route == nullptr && route_count < KERF_MOST_ROUTES) {
    route = &kerf_routes[route_count++];
    route->next_of_name = std::exchange(name.state.get()->routes, route);
  }
  if (route != nullptr) route->provider_walked_at = 0;
  return route;
}

// Where a call is to go: along a route if it has one, or else to a function.
struct Way {
  Route* route = nullptr;
  void* function = nullptr;

  void* entrance() const { return route != nullptr ? kerf_thunks[route - kerf_routes] : function; }
};

Way way_to(Modules& modules, const Module& importer, const Name& name, Provider provider) {
  // The importer's BLAS may lack the routine, and still tell the size of its integers.
  if (provider.module == nullptr && name.own.get() != name.wide.get())
    provider = {modules.provider_of(importer, "dgemm_").module, true};
  if (provider.module == nullptr) return {.function = name.own.get()};
  void* function = provider.module->find(name.text.get());
  // The loader would have kept it for the importer's sake.
  if (provider.module->is_global && provider.module->root != importer.root)
    modules.keep(*provider.module);
  Route* route = route_to(name, provider);
  if (route == nullptr) route = spare_route(modules, name);
  if (route == nullptr) return {.function = function != nullptr ? function : name.own.get()};
  // Another library may have taken the address of one that has gone.
  if (route->provider_walked_at != provider.module->walked_at) {
    route->provider_walked_at = provider.module->walked_at;
    route->binding = {.name = &name,
                      .provider = *provider.module,
                      .function = function,
                      .is_beside_kerf = provider.is_beside_kerf,
                      .kerf_came_late = modules.kerf()->root != 0};
    route->target = kerf_trampoline;
  }
  return {.route = route};
}

// Rewrites the slots that lead to Kerf's names, or will at their first call. Such a slot is left
// until then if its provider is yet to come, or depends on how the module was opened. `visit` gets
// each one that has led to a name, with its way, or that yet may, with none.
void bind(Modules& modules, Module& module, Callback<const Name&, const Way*> visit) {
  const Module* kerf = modules.kerf();
  if (module.is_bound || &module == kerf || !Loader::kSeesLaterLibraries) return;
  module.is_bound = true;
  module.for_each_import([&](const char* symbol, void** slot) {
    const Name* name = name_called(*kerf, symbol);
    if (name == nullptr) return;
    void* now = __atomic_load_n(slot, __ATOMIC_RELAXED);
    const bool leads_to_name = now == name->stub.get();
    const bool is_unfilled = module.contains(now) && now != module.find(symbol);
    if (is_unfilled) module.is_bound = false;
    const bool may_take = leads_to_name || (takes_over && *name->kind.get() < NameKind::kHandler) ||
                          (is_unfilled && modules.definer(module, symbol) == kerf);
    const Provider provider = may_take ? modules.provider_of(module, symbol) : Provider{};
    const Module* deep = is_unfilled ? modules.deep_provider_of(module, symbol) : nullptr;
    const bool leads_to_provider =
        provider.module != nullptr && (is_unfilled ? deep == nullptr || deep == provider.module
                                                   : now == provider.module->find(symbol));
    if (!leads_to_name && !leads_to_provider) return is_unfilled ? visit(*name, nullptr) : void();
    const Way way = way_to(modules, module, *name, provider);
    if (!module.rewrite(slot, now, way.entrance())) module.is_bound = false;
    if (leads_to_name) visit(*name, &way);
  });
}

void bind_all(Modules& modules) {
  if (!modules.any_reaches_kerf()) return;
  for (Module& module : modules.ready()) bind(modules, module, [](const Name&, const Way*) {});
  if (after_binding != nullptr) after_binding();
}

// Whether a call of the name is Kerf's to serve as it stands, whoever makes it.
bool is_unanimous(Modules& modules, const Name& name) {
  return std::ranges::all_of(modules.ready(), [&](Module& module) {
    void* function = module.find(name.text.get());
    if (function == nullptr || function == name.stub.get()) return true;
    const Route* route = route_to(name, {&module});
    return route != nullptr && route->provider_walked_at == module.walked_at &&
           route->target == name.own.get();
  });
}

// A call through the exported name comes from a slot that has only now been filled, or else from
// dlsym. Only the second needs the return address.
Way way_of_call(Modules& modules, const Name& name, const void* return_address) {
  NameState& state = *name.state.get();
  const Way own{.function = name.own.get()};
  if (!modules.any_reaches_kerf()) {
    state.opened_at = load_count();
    return own;
  }
  Module* caller = Loader::kSeesLaterLibraries ? modules.at(return_address) : modules.kerf();
  Way way;
  bool may_repeat = modules.all_are_ready(), is_callers = false;
  for (Module& module : modules.ready()) {
    bind(modules, module, [&](const Name& one, const Way* its) {
      if (&one != &name) return;
      may_repeat = false;
      if (its == nullptr || is_callers) return;
      way = *its;
      is_callers = &module == caller;
    });
  }
  // That slot may be for another thread's call, and this one's have been rewritten meanwhile.
  const bool is_anothers =
      !is_callers && !is_only_thread() && caller != nullptr && caller->imports(name.text.get());
  if (way.entrance() == nullptr || is_anothers) {
    const Module& importer = caller != nullptr ? *caller : modules.ready().front();
    way =
        !modules.reaches_kerf(importer)
            ? own
            : way_to(modules, importer, name, modules.provider_of(importer, name.text.get(), true));
    // The provider that is being asked has Kerf as its backend.
    if (way.route != nullptr && way.route->asker == pthread_self()) return own;
  }
  const bool is_own =
      (way.route != nullptr ? way.route->target.load() : way.function) == own.function;
  if (is_own &&
      (!Loader::kSeesLaterLibraries || (modules.all_are_ready() && is_unanimous(modules, name)))) {
    state.opened_at = load_count();
  } else if (may_repeat && (is_own || way.route != nullptr)) {
    const auto code = caller != nullptr ? caller->segment_at(return_address)
                                        : std::span(static_cast<const char*>(return_address), 1);
    if (way.route == nullptr || way.route->target != kerf_trampoline)
      state.last.write({load_count(), code.data(), code.data() + code.size(), way.route});
  }
  return way;
}

// The provider is asked only now that a call is on its way there, so it is ready for one.
void* target_of(Route& route) {
  if (void* target = route.target; target != kerf_trampoline) return target;
  if (route.asker.exchange(pthread_self()) == pthread_self())
    return route.binding.function != nullptr ? route.binding.function
                                             : route.binding.name->own.get();
  const KeepErrno keep;
  const bool was_off = is_off;
  void* target = choose_target(route.binding, is_disabled() ? Switch::kDisabled
                                              : was_off     ? Switch::kOff
                                                            : Switch::kOn);
  route.asker = pthread_t{};
  const NoSignals no_signals;
  Loader::lock();
  if (is_off == was_off) route.target = target;
  Loader::unlock();
  return target;
}

void* target_of(const Name& name, const void* return_address) {
  const NameState& state = *name.state.get();
  const std::uint64_t loads = load_count();
  Way way{.function = name.own.get()};
  if (state.opened_at == loads) return way.function;
  if (NameState::LastCall last; state.last.read(last) && last.loads == loads &&
                                return_address >= last.begin && return_address < last.end &&
                                (last.route == nullptr || last.route->target != kerf_trampoline)) {
    way.route = last.route;
  } else {
    Modules::hold([&](Modules& modules) { way = way_of_call(modules, name, return_address); });
  }
  return way.route != nullptr ? target_of(*way.route) : way.function;
}

}  // namespace

// The trampoline has a route from a thunk, or a name from a stub.
extern "C" [[gnu::used]] void* kerf_resolve(void* what, const void* return_address) {
  if (what >= std::begin(kerf_routes) && what < std::end(kerf_routes))
    return target_of(*static_cast<Route*>(what));
  return target_of(*static_cast<const Name*>(what), return_address);
}

void bind_newcomers() {
  Modules::hold([](Modules& modules) { bind_all(modules); }, true);
}

void set_active(bool active) {
  Modules::hold([&](Modules& modules) {
    if (is_off.exchange(!active) == active) {
      for (Route& route : std::span(kerf_routes, route_count)) {
        route.target = kerf_trampoline;
        route.binding.name->state.get()->opened_at = 0;
      }
    }
    if (active && !std::exchange(takes_over, true))
      for (Module& module : modules.ready()) module.is_bound = false;
    bind_all(modules);
  });
}

bool is_active() { return !is_off && !is_disabled(); }

void watch_modules(Watcher* watcher) {
  Modules::hold([=](Modules& modules) {
    after_binding = watcher;
    bind_all(modules);
  });
}

bool serves(const void* entrance) {
  const std::uintptr_t offset =
      reinterpret_cast<std::uintptr_t>(entrance) - reinterpret_cast<std::uintptr_t>(kerf_thunks);
  if (offset >= sizeof kerf_thunks) return true;  // The name has no provider.
  Route& route = kerf_routes[offset / KERF_THUNK_BYTES];
  return target_of(route) != route.binding.function;
}

}  // namespace kerf
