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
    {Calls::kThin, "thin products", 4000},
    {Calls::kSmall, "small products", 10000},
    {Calls::kComplex, "complex products", 1200},
    {Calls::kThreeProducts, "gemm3m", 100},
    {Calls::kNarrow, "narrow products", 600},
    {Calls::kMedium, "medium products", 1500},
    {Calls::kThreaded, "threaded products", 800, true},
    {Calls::kTriangular, "trsm and trmm", 300},
    {Calls::kRankK, "syrk and herk", 300},
    {Calls::kRank2k, "syr2k", 150},
    {Calls::kSymmetric, "symm and hemm", 300},
    {Calls::kFewByLong, "few by long", 1500},
    {Calls::kLevel2, "gemv", 200},
    {Calls::kThreadedLevel2, "threaded level 2", 200, true},
    {Calls::kLapack, "LAPACK", 150},
    {Calls::kThreadedLapack, "threaded LAPACK", 60, true},
    {Calls::kSpectral, "eigenvalues and the SVD", 150},
};

}  // namespace kerf::fit
