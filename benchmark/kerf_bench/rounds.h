// Times calls against one another. Google Benchmark finds how many make a block that is
// long enough, and runs the blocks of a round in a random order.
#pragma once

#include <functional>
#include <optional>

#include "routines.h"

namespace kerf::bench {

// Makes so many calls, and returns the seconds that they alone took; or nothing, if they failed.
using Timer = std::function<std::optional<double>(Index calls)>;

struct Contestant {
  Timer timer;
  Index calls = 0;  // In a block. With 0, as many as it takes.
};

struct Block {
  Index calls = 0;
  double seconds = 0;
};

// One block of each. A block whose calls are not given takes about `seconds`.
std::vector<Block> run_round(const std::vector<Contestant>& contestants, double seconds);

}  // namespace kerf::bench
