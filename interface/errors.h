// Checking arguments, and reporting a bad one.
#pragma once

#include <string_view>

#include "interface/flags.h"

namespace kerf {

// What a routine with checks returns: nothing, or a sentence whose first word is the parameter.
struct [[nodiscard]] Fault {
  const char* sentence = nullptr;
};

// A value, or else a fault, in which case the caller gets 0.
template <class Value>
struct Checked : Fault {
  Checked(Fault fault) : Fault(fault) {}    // NOLINT(google-explicit-constructor)
  Checked(Value result) : value(result) {}  // NOLINT(google-explicit-constructor)

  Value value{};
};

// An entry point, as its caller knows it.
struct Routine {
  const char* name;
  const char* parameters;  // "m, n, k"
  bool is_fortran;
  bool has_wide_integers;
};

using Parameter = std::string_view;

// Calls visit(index, name) for each, from 0.
template <class Visit>
void for_each_parameter(const Routine& routine, Visit visit) {
  int index = 0;
  for (const char* name = routine.parameters; *name != '\0'; name += __builtin_strspn(name, ", ")) {
    const Parameter parameter(name, __builtin_strcspn(name, ","));
    visit(index++, parameter);
    name += parameter.size();
  }
}

// Of the parameter at fault, from 1.
inline int position_of(const Routine& routine, Fault fault) {
  const Parameter culprit(fault.sentence, __builtin_strcspn(fault.sentence, " "));
  int position = 0;
  for_each_parameter(routine, [&](int index, Parameter name) {
    if (name == culprit) position = index + 1;
  });
  return position;
}

// Through xerbla_ or cblas_xerbla.
[[gnu::cold]] void reject(const Routine& routine, Fault fault);

}  // namespace kerf

#define KERF_REQUIRE(condition, sentence) \
  if (!(condition)) [[unlikely]]          \
    return ::kerf::Fault { sentence }
#define KERF_CHECK_FLAG(flag) KERF_REQUIRE(is_valid(flag), #flag " has an unknown value")
#define KERF_CHECK_SIZE(size) KERF_REQUIRE((size) >= 0, #size " is negative")
#define KERF_CHECK_LD(ld, least) KERF_REQUIRE((ld) >= (least) && (ld) > 0, #ld " is too small")
#define KERF_CHECK_INCREMENT(increment) KERF_REQUIRE((increment) != 0, #increment " is zero")
#define KERF_CHECK_ALL(checks)                                            \
  if (const Fault fault = checks; fault.sentence != nullptr) [[unlikely]] \
  return fault
