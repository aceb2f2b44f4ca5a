#include "timing/routine_name.h"

#include <algorithm>
#include <cstdio>

#include "driver/runtime/host/host.h"

namespace kerf::timing {
namespace {

bool drop_prefix(std::string_view& name, std::string_view prefix) {
  if (!name.starts_with(prefix)) return false;
  name.remove_prefix(prefix.size());
  return true;
}

void drop_suffix(std::string_view& name, std::string_view suffix) {
  if (name.ends_with(suffix)) name.remove_suffix(suffix.size());
}

// tolower would follow the program's locale.
char in_lower_case(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

// As dgemm and idamax do, and lsame, ilaenv and xerbla do not.
bool starts_with_a_precision(std::string_view name) {
  drop_prefix(name, "i");
  return name.find_first_of("sdcz") == 0;
}

}  // namespace

std::uint64_t RoutineName::hash() const {
  std::uint64_t hash = 0xcbf29ce484222325;  // FNV-1a
  for (const char letter : std::string_view(text))
    hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
  return hash != 0 ? hash : 1;
}

RoutineName routine_in(std::string_view symbol) {
  drop_prefix(symbol, "scipy_");
  const bool is_cblas = drop_prefix(symbol, "cblas_");
  drop_prefix(symbol, "LAPACKE_");
  for (const std::string_view suffix : {"64_", "_64", "_", "_work", "_sub"})
    drop_suffix(symbol, suffix);
  RoutineName routine;
  if (symbol.size() >= sizeof routine.text) return {};
  std::ranges::transform(symbol, routine.text, in_lower_case);
  // CBLAS also has names such as gemm_bf16bf16f32.
  const bool computes = is_cblas ? symbol != "xerbla" : starts_with_a_precision(routine.text);
  return computes ? routine : RoutineName{};
}

bool means_the_routine(const Library& definer, std::string_view symbol,
                       const RoutineName& routine) {
  for (const std::string_view prefix : {"cblas_", "LAPACKE_", "scipy_cblas_", "scipy_LAPACKE_"})
    if (symbol.starts_with(prefix)) return true;
  if (symbol.starts_with("scipy_")) return symbol.ends_with('_');
  if (!is_a_blas(definer)) return false;
  if (symbol.ends_with('_')) return true;
  // MKL has dgemm and DGEMM beside dgemm_. A library's other functions have no such twin.
  char twin[sizeof routine.text + 1];
  std::snprintf(twin, sizeof twin, "%s_", routine.text);
  return definer.find(twin) != nullptr;
}

}  // namespace kerf::timing
