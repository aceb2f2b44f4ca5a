// The numbers of a tuning, as a list.
#pragma once

#include <span>
#include <string>

#include "kernel/tuning.h"

namespace kerf::fit {

// The kinds of call that numbers are fitted on.
enum class Calls {
  kThin,
  kSmall,
  kComplex,
  kThreeProducts,
  kNarrow,
  kMedium,
  kThreaded,
  kTriangular,
  kRankK,
  kRank2k,
  kSymmetric,
  kFewByLong,
  kLevel2,
  kThreadedLevel2,
  kLapack,
  kThreadedLapack,
  kSpectral,
};

struct Number {
  std::string_view name;
  Index Tuning::*member;
  Calls calls;
  Index least, most;
};

std::span<const Number> all_numbers();

// What a set's file in kernel/tuning/ holds.
std::string table_of(const std::string& set, const Tuning& tuning);

}  // namespace kerf::fit
