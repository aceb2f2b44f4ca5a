#include "interface/trace/flops.h"

#include <cstring>

namespace kerf {

void Sizes::note(Parameter name, Index value) {
  if (name == "side") on_the_right = value == 'R';
  value = max(value, 0);
  if (name == "m") m = value;
  if (name == "n") n = value;
  if (name == "k") k = value;
  if (name == "kl" || name == "ku") band += value;
  if (name == "batch_size") count = value;
}

Index flops_of(const Routine& routine, const Sizes& s) {
  const Index m = s.m < 0 ? s.n : s.m, n = s.n, area = saturating_product(m, n),
              order = s.on_the_right ? n : m;
  // The first that the name contains counts.
  const struct {
    const char* operation;
    Index first, second;
  } kinds[] = {{"pack", 0, 0},          {"rotg", 0, 0},
               {"rotmg", 0, 0},         {"gemmt", area, s.k},
               {"gemm", area, 2 * s.k}, {"trmm", area, order},
               {"trsm", area, order},   {"mm", area, 2 * order},
               {"r2k", area, 2 * s.k},  {"rk", area, s.k},
               {"gbmv", n, 2 * s.band}, {"tb", n, 2 * s.k + 1},
               {"bmv", n, 4 * s.k + 2}, {"tr", area, 1},
               {"tp", area, 1},         {"mv", area, 2},
               {"ger", area, 2},        {"nrm2", n, 2},
               {"r2", area, 2},         {"syr", area, 1},
               {"her", area, 1},        {"pr", area, 1},
               {"dot", n, 2},           {"axpy", n, 2},
               {"axpby", n, 3},         {"scal", n, 1},
               {"asum", n, 1},          {"rot", n, 6}};
  const char* name = routine.name + (routine.is_fortran ? 0 : std::strlen("cblas_"));
  const Index parts = *name == 'c' || *name == 'z' ? 4 : 1;
  for (const auto& kind : kinds)
    if (std::strstr(name + 1, kind.operation) != nullptr)
      return saturating_product(saturating_product(kind.first, kind.second), s.count * parts);
  return 0;
}

}  // namespace kerf
