#include "interface/host/other_libraries.h"

#include <algorithm>

#include "driver/runtime/host/modules.h"
#include "driver/runtime/thread_count.h"

namespace kerf {
namespace {

// PyTorch comes before the MKL inside it, and sets that itself. It would otherwise take MKL's
// lowered count for its own, and keep it after the limit had gone.
constexpr ThreadControl kOtherControls[] = {
    {"_ZN2at15get_num_threadsEv", "_ZN2at15set_num_threadsEi"},
    {"mkl_serv_get_max_threads", "mkl_serv_set_num_threads"}};

// The thread count of one library.
struct Count {
  int (*get)() = nullptr;
  void (*set)(int) = nullptr;
  std::atomic<int> own{0}, from_kerf{0};

  void limit_to(int most, bool is_starting) {
    const int now = get();
    if (now != from_kerf) own = now;  // The program has set it since.
    // It may have copied the limit from another library, as conda's PyTorch does from MKL.
    if (is_starting && now == most) own = std::max(now, default_thread_limit());
    const int wanted = most != 0 ? std::min(most, own.load()) : own.load();
    from_kerf = wanted;
    if (wanted != now) set(wanted);
  }
};

constexpr int kMostCounts = 32;
constinit Count counts[kMostCounts];  // Entries are taken under the loader's lock.
constinit std::atomic<int> limit{0};

// Kerf and FlexiBLAS have OpenBLAS's controls too, and only pass the count on.
bool has_threads_of_its_own(const Module& module) {
  return module.find("kerf_version") == nullptr &&
         module.find("flexiblas_get_num_threads") == nullptr;
}

// A library's constructors have run before those of a library that needs it.
bool has_started(Modules& modules, Module& module, const Module* starting) {
  const auto index = &module - modules.ready().data();
  return modules.keep(module) ||
         (starting != nullptr && std::ranges::count(starting->needs, index) != 0);
}

// With `starting_code`, it leaves alone the counts that it has seen before: the program may have
// set them since, as threadpoolctl does for a block.
void apply_limit(const void* starting_code) {
  bool is_due[kMostCounts] = {};
  Modules::hold([&](Modules& modules) {
    const Module* starting = modules.at(starting_code);
    const auto note = [&](Module& module, const ThreadControl& control) {
      const auto get = module.find<int()>(control.getter);
      const auto set = module.find<void(int)>(control.setter);
      if (get == nullptr || set == nullptr || !has_threads_of_its_own(module) ||
          !has_started(modules, module, starting))
        return;
      Count* count = std::ranges::find_if(
          counts, [=](const Count& one) { return one.set == nullptr || one.set == set; });
      if (count == std::end(counts)) return;
      is_due[count - counts] = count->set == nullptr || starting_code == nullptr;
      count->get = get;
      count->set = set;
    };
    for (Module& module : modules.ready()) {
      for (const ThreadControl& control : kOpenBlasControls) note(module, control);
      for (const ThreadControl& control : kOtherControls) note(module, control);
    }
  });
  // The libraries may start threads or open others, so no lock is held.
  for (int index = 0; index < kMostCounts; ++index)
    if (is_due[index]) counts[index].limit_to(limit, starting_code != nullptr);
}

}  // namespace

void limit_other_libraries(int most) {
  if (limit.exchange(most) != 0 || most != 0) apply_limit(nullptr);
}

void limit_new_libraries(const void* starting_code) {
  if (limit != 0) apply_limit(starting_code);
}

}  // namespace kerf
