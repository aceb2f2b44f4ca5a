// Random calls of each kind, so that no number is fitted to a listed shape.
#pragma once

#include "benchmark/fit/numbers.h"
#include "benchmark/kerf_bench/cases.h"

namespace kerf::fit {

struct Workload {
  Calls calls;
  const char* name;
  int count;
  bool is_threaded = false;

  std::vector<bench::Case> draw(std::uint64_t seed) const;
};

constexpr Workload kWorkloads[] = {
    {Calls::kThin, "thin products", 700},
    {Calls::kSmall, "small products", 1500},
    {Calls::kComplex, "complex products", 300},
    {Calls::kMedium, "medium products", 300},
    {Calls::kThreaded, "threaded products", 200, true},
    {Calls::kTriangular, "trsm and trmm", 100},
    {Calls::kRank2k, "syr2k", 80},
    {Calls::kGemv, "gemv", 100},
    {Calls::kLapack, "LAPACK", 60},
    {Calls::kThreadedLapack, "threaded LAPACK", 30, true},
};

}  // namespace kerf::fit
