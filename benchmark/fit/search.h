// The search for a better tuning: one number at a time, and only where the evidence is clear.
#pragma once

#include <functional>
#include <vector>

#include "benchmark/fit/numbers.h"

namespace kerf::fit {

// For each call that two tunings run differently, its speed under the second over that under the
// first.
using Speedups = std::vector<double>;
using Race = std::function<Speedups(const Tuning& from, const Tuning& to)>;

// The sum of their logarithms, in which a loss beyond 3% counts double: a call that gets slower
// costs a user more than one that gets faster earns. It is 0 if chance could explain it, or if it
// is slight.
double gain_of(const Speedups& speedups);

// Changes one number after another, until none gains. The best of several values is flattered by
// luck, so it must also win `check`, a race of other calls.
Tuning descend(Tuning tuning, const std::vector<Number>& numbers, const Race& race,
               const Race& check);

}  // namespace kerf::fit
