#include "driver/runtime/host/host.h"

#include <algorithm>
#include <utility>

#include "driver/runtime/host/modules.h"
#include "driver/runtime/host/published.h"

namespace kerf {
namespace {

constexpr char kOfMkl[] = "MKL_Get_Max_Threads", kOfMklsThreadLayer[] = "mkl_serv_get_max_threads";

Host::Blas blas_in(const Library& library) {
  // Kerf and FlexiBLAS only pass the question on. libmkl_rt would load the rest of MKL to answer.
  for (const char* mark : {"kerf_version", "flexiblas_get_num_threads", "MKL_Set_Interface_Layer"})
    if (library.find(mark) != nullptr) return {};
  if (const auto count = library.find<int()>(kOfMkl)) return {.count = count, .kind = Host::kMkl};
  for (const auto& [count, threading] :
       {std::pair{"openblas_get_num_threads", "openblas_get_parallel"},
        {"openblas_get_num_threads64_", "openblas_get_parallel64_"},
        {"scipy_openblas_get_num_threads", "scipy_openblas_get_parallel"},
        {"scipy_openblas_get_num_threads64_", "scipy_openblas_get_parallel64_"}}) {
    if (library.find(threading) != nullptr)
      return {library.find<int()>(count), library.find<int()>(threading), Host::kOpenBlas};
  }
  return {.count = library.find<int()>("bli_thread_get_num_threads"), .kind = Host::kBlis};
}

class Snapshot {
 public:
  explicit Snapshot(Modules& modules) : modules_(modules) {
    host.taken_at = modules.all_are_ready() ? load_count() : 0;
    const bool hides_names = modules.kerf() != nullptr && modules.kerf()->is_global;
    const bool displaces = modules.any_reaches_kerf();
    for (Module& module : modules.ready()) {
      // What only a plugin itself uses is passed over, so that the plugin can still be unloaded.
      const bool is_shared = module.is_needed || module.is_global;
      if (is_shared) note_openmp(module);
      if (is_shared && displaces) note_blas(module);
      if (hides_names && !module.contains(&kOfMkl)) note_handlers(module);
    }
  }

  Host host;

 private:
  // If that cannot be done now, the next call takes another snapshot.
  bool keep(Module& module) {
    if (!modules_.keep(module)) host.taken_at = 0;
    return module.is_kept;
  }

  void note_openmp(Module& module) {
    OpenMp* vacant = std::ranges::find(host.runtimes, false, &OpenMp::exists);
    const OpenMp runtime(module);
    if (runtime.exists() && vacant != std::end(host.runtimes) && keep(module)) *vacant = runtime;
  }

  void note_blas(Module& module) {
    if (module.find(kOfMklsThreadLayer) != nullptr)
      host.mkl_is_sequential = !module.imports("omp_get_max_threads");
    Host::Blas* vacant = std::ranges::find(host.displaced, nullptr, &Host::Blas::count);
    const Host::Blas blas = blas_in(module);
    if (blas.count == nullptr || vacant == std::end(host.displaced) || !keep(module)) return;
    *vacant = blas;
    vacant->came_after_openmp = host.runtimes[0].exists() || module.root == 0;
    if (blas.kind != Host::kBlis) return;
    for (const Module& other : modules_.ready())
      host.blis_has_a_setter |= other.imports("bli_thread_set_num_threads");
  }

  void note_handlers(Module& module) {
    const auto adopt = [&]<class Function>(Function*& handler, const char* name) {
      Function* own = module.find<Function>(name);
      if (own == nullptr || handler != nullptr || is_a_blas(module)) return false;
      // The loader itself finds one that comes before Kerf's.
      if (!modules_.comes_before_kerf(module) && keep(module)) handler = own;
      return true;
    };
    adopt(host.xerbla, "xerbla_");
    adopt(host.xerbla_64, "xerbla_64_");
    if (!has_cblas_xerbla_ && adopt(host.cblas_xerbla, "cblas_xerbla")) {
      const auto [blas, is_beside_kerf] = modules_.provider_of(module, "cblas_dgemm");
      host.cblas_xerbla_is_mkls =
          blas != nullptr && !is_beside_kerf && blas->find(kOfMkl) != nullptr;
      has_cblas_xerbla_ = true;
    }
  }

  Modules& modules_;
  bool has_cblas_xerbla_ = false;
};

}  // namespace

Host Host::now() {
  static constinit Published<Host> published;
  Host host;
  if (!published.read(host) || host.taken_at != load_count())
    Modules::hold([&](Modules& modules) { published.write(host = Snapshot(modules).host); });
  if (!host.runtimes[0].exists()) host.runtimes[0] = OpenMp::linked_statically();
  return host;
}

int Host::count_of(const Blas& blas) const {
  if (blas.count == nullptr || (blas.kind == kMkl && mkl_is_sequential)) return 0;
  // An OpenBLAS that is built on OpenMP passes its count on to that.
  if (blas.threading != nullptr && blas.threading() != 1) return 0;
  return std::max(blas.count(), 0);
}

bool is_a_blas(const Library& library) {
  constexpr const char* kMarks[] = {"sgemm_",      "dgemm_",          "cblas_sgemm",
                                    "cblas_dgemm", "dgetrf_",         "dgemm_64_",
                                    "dgetrf_64_",  "cblas_dgemm64_",  "cblas_dgemm_64",
                                    kOfMkl,        kOfMklsThreadLayer};
  return std::ranges::any_of(kMarks, [&](auto mark) { return library.find(mark) != nullptr; });
}

}  // namespace kerf
