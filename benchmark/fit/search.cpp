#include "benchmark/fit/search.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

namespace kerf::fit {
namespace {

// Noise could otherwise keep two numbers trading places for ever.
constexpr int kMostPasses = 3;

// Timings tell no more than three leading bits.
Index rounded(Index value) {
  const int dropped = std::max(int(std::bit_width(std::uint64_t(value))) - 3, 0);
  return (value + (Index{1} << dropped) / 2) >> dropped << dropped;
}

// Far ones too, since a threshold may have no call near it.
std::set<Index> values_to_try(const Number& number, Index now) {
  std::set<Index> values;
  for (const Index value : {now / 8, now / 2, now * 3 / 4, now * 5 / 4 + 1, now * 2, now * 8})
    values.insert(std::clamp(rounded(value), number.least, number.most));
  values.erase(now);
  return values;
}

bool improve(Tuning& tuning, const Number& number, const Race& race, const Race& check) {
  Tuning best = tuning, tried = tuning;
  double most_gain = 0;
  for (const Index value : values_to_try(number, tuning.*number.member)) {
    tried.*number.member = value;
    if (const double gain = gain_of(race(tuning, tried)); gain > most_gain) {
      most_gain = gain;
      best = tried;
    }
  }
  if (most_gain == 0 || gain_of(check(tuning, best)) == 0) return false;
  tuning = best;
  return true;
}

}  // namespace

double gain_of(const Speedups& speedups) {
  constexpr double kStandardErrors = 2, kSlight = 0.002, kFeltLoss = 0.97;
  double sum = 0, squares = 0;
  for (const double speedup : speedups) {
    const double gain = std::log(speedup) + std::min(std::log(speedup / kFeltLoss), 0.0);
    sum += gain;
    squares += gain * gain;
  }
  return sum > kStandardErrors * std::sqrt(squares) && sum > kSlight * double(speedups.size()) ? sum
                                                                                               : 0;
}

Tuning descend(Tuning tuning, const std::vector<Number>& numbers, const Race& race,
               const Race& check) {
  bool changed = true;
  for (int pass = 0; pass < kMostPasses && changed; ++pass) {
    changed = false;
    for (const Number& number : numbers) changed = improve(tuning, number, race, check) || changed;
  }
  return tuning;
}

}  // namespace kerf::fit
