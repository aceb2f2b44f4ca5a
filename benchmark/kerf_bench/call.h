// One call without its arrays, as a line of a KERF_VERBOSE trace gives it.
#pragma once

#include "routines.h"

namespace kerf::bench {

// Libraries treat the scalars 0, 1 and -1 specially, and all others alike.
constexpr Index kAnyScalar = 2;
// Beside its letters, a flag may be either of these.
constexpr Index kPackedFlag = 'P', kInvalidFlag = '?';

struct Call {
  const Routine* routine = nullptr;
  bool is_fortran = false;
  std::vector<Index> values;  // One for each parameter. A flag is its letter.

  bool operator==(const Call&) const = default;
  Index get(std::string_view name, Index otherwise = 0) const;
  void set(std::string_view name, Index value);
  // A numeral, a parameter, or a size that follows from the parameters.
  Index size(std::string_view name) const;
  double flops() const;
  // The flags but the layout, such as "NT".
  std::string flags() const;
  // As a trace has it, without "kerf: ".
  std::string text() const;
};

struct ParsedCall {
  Call call;
  std::string damage;  // Empty if the call was read.
};

// Whether what follows "kerf: " is meant as a call, and not a warning or the summary.
bool looks_like_call(const std::vector<std::string_view>& words);
ParsedCall parse_call(const std::vector<std::string_view>& words);

}  // namespace kerf::bench
