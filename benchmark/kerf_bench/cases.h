// What there is to measure: a named suite, random calls, or the calls of a trace.
#pragma once

#include "call.h"
#include "results.h"

namespace kerf::bench {

struct Case {
  Call call;
  Index misalignment = 0;  // Of every array, in bytes.
  double weight = 1;
  std::string series;  // If empty, the routine and its sizes stand in for these two.
  double size = 0;

  // Leaves out what is usual: column-major, dense, aligned, and scalars of 1.
  std::string label() const;
  Row empty_row() const;
};

// Sets each leading dimension to the least that is valid, and so much more; and lwork to its
// least.
void fit_leading_dimensions(Call& call, Index padding = 0);

// A shape is a routine, its flags if it has any, and its sizes, of which any may be n:
// "dgemm NT 8×n×n".
Case case_of(std::string_view shape, Index n = 0);

std::string suite_names();
std::vector<Case> suite_cases(const std::string& name);

// The same on every machine, and the first of them the same for any count.
std::vector<Case> fuzzed_cases(int count, std::uint64_t seed);

struct Trace {
  std::vector<Case> cases;
  Coverage coverage;
};

// The calls whose labels contain `match`. Of many distinct ones, a sample stands for the
// rest. Damaged lines are named on stderr.
Trace read_trace(const std::string& path, const std::string& match);

}  // namespace kerf::bench
