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

// The names of libraries whose plain routines take 64-bit integers.
constexpr const char* kWideNames[] = {"ilp64", "blas64", "blis64"};

// Of the libraries that Kerf displaces.
struct Findings {
  int (*mkl_layer)(int) = nullptr;  // Of libmkl_rt, whose conventions are chosen as it runs.
  std::string_view mkl_name;        // Under which that was loaded.
  bool has_first = false, first_is_mkl = false;
  bool has_wide = false, has_narrow = false;
  bool has_intel = false, has_gnu = false;  // Ways to return a complex number.
  bool gnu_is_global = false;  // The program started with one, which serves all callers.
  bool is_global = false;
  bool is_linked = false;         // Some of the code was built for Kerf itself,
  bool is_linked_narrow = false;  // and not beside a library of 64-bit integers.

  bool is_preloaded() const { return is_global && !is_linked; }

  bool note(const Library& library, const Standing& standing) {
    is_global = standing.is_global;
    if (!is_global) return false;
    if (standing.own_name.empty() || library.needs("libkerf") || library.needs(standing.own_name)) {
      is_linked = true;
      is_linked_narrow |=
          std::ranges::none_of(kWideNames, [&](auto part) { return library.needs(part); });
    }
    if (!standing.is_passed) return false;
    // SciPy's names share their code with the plain ones.
    has_narrow |= library.find("scipy_dgemm_") != nullptr;
    const bool has_fortran = library.find("dgemm_") != nullptr;
    if (!has_fortran && library.find("cblas_dgemm") == nullptr) return false;
    // Only libmkl_rt has this, under whatever name it was loaded.
    const auto layer = library.find<int(int)>("MKL_Set_Interface_Layer");
    const bool is_mkl = layer != nullptr || library.is_named("libmkl_");
    if (!std::exchange(has_first, true)) first_is_mkl = is_mkl;
    if (is_mkl && mkl_layer != nullptr) return false;  // libmkl_rt has loaded it.
    if (layer != nullptr) return mkl_layer = layer, mkl_name = library.name(), true;
    const bool wide =
        std::ranges::any_of(kWideNames, [&](auto part) { return library.is_named(part); });
    (wide ? has_wide : has_narrow) = true;
    if (has_fortran) (library.is_named("libmkl_intel_") ? has_intel : has_gnu) = true;
    gnu_is_global |= has_gnu && !first_is_mkl && !standing.loader_is_passed;
    return false;
  }
};

[[gnu::constructor(kOutermost)]] void survey_at_load() { Survey<Findings>::take_at_load(); }

Findings displaced() {
  Findings found = Survey<Findings>::findings();
  if (found.mkl_layer == nullptr) return found;
  // A layer of -1 only asks. If the program has set none, MKL reads its variable.
  const int layer = found.mkl_layer(-1);
  const char* words = layer < 0 ? secure_getenv("MKL_INTERFACE_LAYER") : nullptr;
  const auto has = [=](int bit, const char* word) {
    return layer >= 0 ? (layer & bit) != 0 : words != nullptr && strcasestr(words, word) != nullptr;
  };
  (has(1, "ILP64") ? found.has_wide : found.has_narrow) = true;
  (has(2, "GNU") ? found.has_gnu : found.has_intel) = true;
  return found;
}

}  // namespace

// A 64-bit integer that is read as 32 is still right if it fits. The reverse is never right.
Convention wide_integers() {
  const Findings found = displaced();
  const bool narrow = found.has_narrow || found.is_linked_narrow || !found.is_global;
  static constinit std::atomic<bool> warned{false};
  if (found.has_wide && narrow && !warned.exchange(true))
    report(
        "this process uses the BLAS's plain names with both 32-bit and 64-bit integers; reading "
        "them as 32-bit");
  return {found.has_wide && !narrow, narrow};
}

Convention result_comes_first(const void* caller) {
  const Findings found = displaced();
  if (!found.is_preloaded() || found.gnu_is_global) return {false, true};
  if (!found.has_intel || !found.has_gnu) return {found.has_intel, false};
  // Python's modules may each bring a BLAS of their own, so it is the one that the caller has
  // linked.
  const std::optional<Library> library = library_at(caller);
  if (!library) return {found.first_is_mkl, false};
  return {
      library->needs("libmkl_") || (found.mkl_layer != nullptr && library->needs(found.mkl_name)),
      false};
}

bool has_mkls_cblas_xerbla() {
  const Findings found = displaced();
  return found.is_preloaded() && found.first_is_mkl;
}

}  // namespace kerf
