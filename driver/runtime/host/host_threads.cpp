#include "driver/runtime/host/host_threads.h"

#include <algorithm>
#include <utility>

#include "driver/runtime/system.h"

namespace kerf {
namespace {

HostThreads::Blas blas_in(const Library& library) {
  // These two answer to OpenBLAS's names only to pass the question on.
  if (library.find("kerf_version") != nullptr || library.is_named("flexiblas")) return {};
  // Not libmkl_rt, which would load the rest of MKL if it were asked. Until then it has no count.
  if (library.is_named("libmkl_") && library.is_named("lp64"))
    return {HostThreads::kMkl, library.find<int()>("MKL_Get_Max_Threads")};
  for (const auto& [count, threading] :
       {std::pair{"openblas_get_num_threads", "openblas_get_parallel"},
        {"openblas_get_num_threads64_", "openblas_get_parallel64_"},
        {"scipy_openblas_get_num_threads", "scipy_openblas_get_parallel"},
        {"scipy_openblas_get_num_threads64_", "scipy_openblas_get_parallel64_"}}) {
    if (library.find(threading) != nullptr)
      return {HostThreads::kOpenBlas, library.find<int()>(count), library.find<int()>(threading),
              library.find<void(int)>("goto_set_num_threads")};
  }
  return {HostThreads::kBlis, library.find<int()>("bli_thread_get_num_threads")};
}

[[gnu::constructor(kOutermost)]] void survey_at_load() { Survey<HostThreads>::take_at_load(); }

}  // namespace

HostThreads HostThreads::now() {
  HostThreads host = Survey<HostThreads>::findings();
  if (!host.runtimes[0].exists()) host.runtimes[0] = OpenMp::linked_statically();
  return host;
}

bool HostThreads::note(const Library& library, const Standing& standing) {
  // Names are asked for too, so that a plugin with either inside it can still be unloaded.
  if (const OpenMp runtime(library); runtime.exists() && library.is_named("omp")) {
    OpenMp* vacant = std::ranges::find(runtimes, false, &OpenMp::exists);
    if (vacant == std::end(runtimes)) return false;
    *vacant = runtime;
    return true;
  }
  mkl_is_sequential |= library.is_named("libmkl_sequential");
  Blas* vacant = std::ranges::find(displaced, nullptr, &Blas::count);
  const bool is_blas = library.is_named("blas") || library.is_named("lapack") ||
                       library.is_named("mkl") || library.is_named("blis");
  if (!is_blas || !standing.is_passed || vacant == std::end(displaced)) return false;
  *vacant = blas_in(library);
  vacant->came_after_openmp = runtimes[0].exists() || !standing.loader_is_passed;
  return vacant->count != nullptr;
}

int HostThreads::count_of(const Blas& blas) const {
  if (blas.count == nullptr || (blas.kind == kMkl && mkl_is_sequential)) return 0;
  // An OpenBLAS that is built on OpenMP passes its count on to that.
  if (blas.threading != nullptr && blas.threading() != 1) return 0;
  return std::max(blas.count(), 0);
}

}  // namespace kerf
