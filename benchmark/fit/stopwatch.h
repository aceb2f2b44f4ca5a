// Times calls of the library that is linked in, under one tuning and another by turns.
#pragma once

#include <list>

#include "benchmark/fit/search.h"
#include "benchmark/kerf_bench/ready_call.h"

namespace kerf::fit {

class Stopwatch {
 public:
  explicit Stopwatch(const std::vector<bench::Case>& cases);
  Stopwatch(const Stopwatch&) = delete;

  Speedups race(const Tuning& from, const Tuning& to);

 private:
  struct Ready : bench::ReadyCall {
    using ReadyCall::ReadyCall;
    Index calls_in_a_block = 0;  // Until the first round finds it.
  };

  // Thousands of products share their memory. Zeros stay zeros, and take as long as any number.
  std::vector<std::byte> zeros_;
  std::list<Ready> calls_;
};

}  // namespace kerf::fit
