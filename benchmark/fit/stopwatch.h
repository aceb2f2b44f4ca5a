// Times calls of the library that is linked in, under one tuning and another by turns.
#pragma once

#include <list>

#include "benchmark/fit/search.h"
#include "benchmark/kerf_bench/binding.h"
#include "benchmark/kerf_bench/cases.h"

namespace kerf::fit {

class Stopwatch {
 public:
  explicit Stopwatch(const std::vector<bench::Case>& cases);
  Stopwatch(const Stopwatch&) = delete;

  Speedups race(const Tuning& from, const Tuning& to);

 private:
  struct Ready {
    Ready(const bench::Case& drawn, std::vector<std::byte>& zeros);

    bench::Operands operands;
    std::vector<std::byte> own_memory;
    bench::Binding binding;
    Index calls_in_a_turn = 1;
  };

  // Thousands of products share their memory. Zeros stay zeros, and take as long as any number.
  std::vector<std::byte> zeros_;
  std::list<Ready> calls_;
};

}  // namespace kerf::fit
