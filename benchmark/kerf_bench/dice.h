// Random numbers that are the same on every machine.
#pragma once

#include <random>

#include "routines.h"

namespace kerf::bench {

// The standard fixes this engine's output, but not that of its distributions.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  Index below(Index limit) { return Index(engine_() % std::uint64_t(limit)); }
  Index one_of(std::initializer_list<Index> choices) {
    return choices.begin()[below(Index(choices.size()))];
  }
  // Each power of two is as likely as any other.
  Index size(int most_bits) {
    const Index least = Index(1) << below(most_bits);
    return least + below(least);
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace kerf::bench
