// The views of a run's results.
#pragma once

#include "results.h"

namespace kerf::bench {

// The cases, the libraries' faults and the totals, for a terminal.
std::string table_of(const Results& results);

// Speed against size, as SVG, with a panel for each series.
std::string plot_of(const Results& results);

// The stored format, which docs/measuring.md describes.
std::string json_of(const Results& results);
Results load_results(const std::string& path);

struct Comparison {
  std::string text;
  int regressions = 0;
};

// Fails unless two runs have the same thread count and a case in common.
void require_comparable(const Results& before, const Results& after);

// Kerf in `after` against one library of `before`, which may be the same run. A slowdown counts if
// it exceeds both the tolerance, which is a share, and the noise.
Comparison compare(const Results& before, std::size_t library, const Results& after,
                   double tolerance);

}  // namespace kerf::bench
