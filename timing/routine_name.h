// The routine behind a symbol: dgemm for dgemm_, DGEMM, cblas_dgemm and scipy_cblas_dgemm64_.
#pragma once

#include <cstdint>
#include <string_view>

#include "driver/runtime/host/library.h"

namespace kerf::timing {

struct RoutineName {
  char text[40] = "";

  bool is_empty() const { return text[0] == '\0'; }
  std::uint64_t hash() const;  // Never 0.
  bool operator==(const RoutineName&) const = default;
};

// Empty unless the symbol has the form of a routine that computes.
RoutineName routine_in(std::string_view symbol);

// Whether a library that defines such a symbol means the BLAS's or LAPACK's routine by it.
bool means_the_routine(const Library& definer, std::string_view symbol, const RoutineName& routine);

}  // namespace kerf::timing
