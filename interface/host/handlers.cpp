#include "interface/host/handlers.h"

#include "driver/runtime/host/survey.h"
#include "driver/runtime/system.h"

namespace kerf {
namespace {

struct Findings : HostHandlers {
  bool note(const Library& library, const Standing& standing) {
    // A Kerf that was opened privately hides no one's names.
    if (!standing.is_global || !standing.is_passed || library.is_named("libmkl_")) return false;
    for (const char* routine : {"dgemm_", "cblas_dgemm", "dgetrf_", "dgemm_64_", "dgetrf_64_"})
      if (library.find(routine) != nullptr) return false;
    bool kept = false;
    const auto adopt = [&]<class Function>(Function*& handler, const char* name) {
      if (handler == nullptr) handler = library.find<Function>(name), kept |= handler != nullptr;
    };
    adopt(xerbla, "xerbla_"), adopt(xerbla_64, "xerbla_64_"), adopt(cblas_xerbla, "cblas_xerbla");
    return kept;
  }
};

[[gnu::constructor(kOutermost)]] void survey_at_load() { Survey<Findings>::take_at_load(); }

}  // namespace

HostHandlers host_handlers() { return Survey<Findings>::findings(); }

}  // namespace kerf
