#include "interface/host/conventions.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "driver/runtime/host/survey.h"
#include "driver/runtime/report.h"
#include "driver/runtime/system.h"

namespace kerf {
namespace {

// The bits of MKL_Set_Interface_Layer.
constexpr int kWide = 1, kGnu = 2;

// The names of libraries whose plain routines take 64-bit integers.
constexpr const char* kWideNames[] = {"ilp64", "blas64", "blis64"};

bool defines_any(const Library& library, std::initializer_list<const char*> symbols) {
  return std::ranges::any_of(symbols,
                             [&](const char* one) { return library.find(one) != nullptr; });
}

struct Findings {
  HostHandlers handlers;
  // Of the libraries that Kerf displaces: the first, and whether any has each size of integer.
  int (*mkl_layer)(int) = nullptr;  // Of libmkl_rt, whose conventions are chosen as it runs.
  bool has_first = false, first_is_mkl = false, first_is_intel = false;
  bool has_wide = false, has_narrow = false;
  bool is_from_start = false;
  bool is_linked = false;         // Some of the code was built for Kerf itself,
  bool is_linked_narrow = false;  // and not beside a library of 64-bit integers.

  bool note(const Library& library, const Standing& standing) {
    is_from_start = standing.is_from_start;
    if (!is_from_start) return false;
    if (standing.own_name.empty() || library.needs("libkerf") || library.needs(standing.own_name)) {
      is_linked = true;
      is_linked_narrow |=
          std::ranges::none_of(kWideNames, [&](auto part) { return library.needs(part); });
    }
    if (!standing.is_passed) return false;
    // SciPy's names share their code with the plain ones.
    has_narrow |= library.find("scipy_dgemm_") != nullptr;
    if (library.find("dgemm_") != nullptr) return note_blas(library);
    if (library.is_named("libmkl_") ||
        defines_any(library, {"cblas_dgemm", "dgetrf_", "dgemm_64_", "dgetrf_64_"}))
      return false;
    const auto adopt = [&]<class Function>(Function*& handler, const char* name) {
      return handler == nullptr && (handler = library.find<Function>(name)) != nullptr;
    };
    const bool adopted[] = {adopt(handlers.xerbla, "xerbla_"),
                            adopt(handlers.xerbla_64, "xerbla_64_"),
                            adopt(handlers.cblas_xerbla, "cblas_xerbla")};
    return std::ranges::count(adopted, true) != 0;
  }

  bool note_blas(const Library& library) {
    const bool is_mkl = library.is_named("libmkl_");
    if (!std::exchange(has_first, true)) {
      first_is_mkl = is_mkl, first_is_intel = library.is_named("libmkl_intel_");
      // Only libmkl_rt has this, under whatever name it was loaded.
      mkl_layer = library.find<int(int)>("MKL_Set_Interface_Layer");
      if (mkl_layer != nullptr) return first_is_mkl = true;
    }
    if (is_mkl && mkl_layer != nullptr) return false;  // libmkl_rt has loaded it.
    const bool wide =
        std::ranges::any_of(kWideNames, [&](auto part) { return library.is_named(part); });
    (wide ? has_wide : has_narrow) = true;
    return false;
  }
};

[[gnu::constructor(kOutermost)]] void survey_at_load() { Survey<Findings>::take(); }

// A layer of -1 only asks. If the program has set none, MKL reads its variable.
int layer_of_mkl(int (*set_layer)(int)) {
  if (const int layer = set_layer(-1); layer >= 0) return layer;
  const char* words = secure_getenv("MKL_INTERFACE_LAYER");
  if (words == nullptr) return 0;
  return (strcasestr(words, "ILP64") != nullptr ? kWide : 0) |
         (strcasestr(words, "GNU") != nullptr ? kGnu : 0);
}

}  // namespace

Conventions host_conventions() {
  Findings found = Survey<Findings>::findings();
  if (found.mkl_layer != nullptr) {
    const int layer = layer_of_mkl(found.mkl_layer);
    ((layer & kWide) != 0 ? found.has_wide : found.has_narrow) = true;
    found.first_is_intel = (layer & kGnu) == 0;
  }
  // A 64-bit integer that is read as 32 is still right if it fits. The reverse is never right.
  static constinit std::atomic<bool> warned{false};
  if (found.has_wide && (found.has_narrow || found.is_linked_narrow) && !warned.exchange(true))
    report(
        "this process uses the BLAS's plain names with both 32-bit and 64-bit integers; reading "
        "them as 32-bit");
  const bool wide = found.has_wide && !found.has_narrow && !found.is_linked_narrow;
  return {wide, found.first_is_intel && !found.is_linked, found.first_is_mkl && !found.is_linked,
          !wide && (found.has_first || found.is_linked || !found.is_from_start)};
}

HostHandlers host_handlers() { return Survey<Findings>::findings().handlers; }

}  // namespace kerf
