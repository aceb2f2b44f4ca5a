// Checking arguments, and reporting a bad one.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "interface/parameters.h"

namespace kerf {

// One copy of a constant, however many routines have it. If it were visible, a plugin that links Kerf
// could not be unloaded.
template <auto kValue>
[[gnu::visibility("hidden")]] alignas(1) inline constexpr auto kShared = kValue;

// What is wrong with a parameter. The sentence is made by the compiler, and begins with its name.
struct Complaint {
  char sentence[72] = {};

  consteval Complaint(const char* name, const char* problem) {
    int length = 0;
    for (const char* word : {name, " ", problem})
      while (*word != '\0') sentence[length++] = *word++;
    sentence[length] = '\0';
  }
};

// Null if all is well.
using Fault = const Complaint*;

// KERF_REQUIRE(k > 0, k, "is zero") returns a fault unless the condition holds.
#define KERF_REQUIRE(condition, parameter, problem) \
  if (!(condition)) [[unlikely]]                    \
  return &kShared<Complaint(decltype(parameter)::kName, problem)>

// KERF_CHECK(layout, m, n, at_least(lda, m)) checks each by its kind, and returns the first fault.
// It also takes the result of other checks.
#define KERF_CHECK(...)                                                            \
  if (const Fault fault = first_fault(__VA_ARGS__); fault != nullptr) [[unlikely]] \
  return fault

template <class Ld>
struct AtLeast {
  Ld ld;
  Index least;
};

// The BLAS takes a leading dimension of 0 for an operand with no rows.
template <class Ld>
KERF_INLINE AtLeast<Ld> at_least(Ld ld, Index least) {
  return {ld, least};
}

template <class Ld>
KERF_INLINE Fault fault_of(AtLeast<Ld> bound) {
  KERF_REQUIRE(bound.ld >= bound.least, bound.ld, "is too small");
  return nullptr;
}

template <class P>
KERF_INLINE Fault fault_of(P parameter) {
  if constexpr (std::is_enum_v<typename P::Value>) {
    KERF_REQUIRE(is_valid(parameter.value), parameter, "has an unknown value");
  } else if constexpr (std::is_base_of_v<Increment, P>) {
    KERF_REQUIRE(parameter != 0, parameter, "is zero");
  } else {
    static_assert(std::is_base_of_v<Size, P> || std::is_base_of_v<BatchStride, P>);
    KERF_REQUIRE(parameter >= 0, parameter, "is negative");
  }
  return nullptr;
}

KERF_INLINE Fault fault_of(Fault fault) { return fault; }

template <class... Checked>
KERF_INLINE Fault first_fault(Checked... checked) {
  Fault fault = nullptr;
  static_cast<void>((... || ((fault = fault_of(checked)) != nullptr)));
  return fault;
}

template <class P>
constexpr std::string_view name_of() {
  if constexpr (std::is_pointer_v<P>) {
    return "";
  } else {
    return P::kName;
  }
}

// Each followed by a space. A list of pointers would have to be relocated as the library loads.
template <class... P>
constexpr auto names_of() {
  std::array<char, (1 + ... + (name_of<P>().size() + 1))> names{};
  char* end = names.data();
  for (const std::string_view name : {name_of<P>()...}) {
    for (const char letter : name) *end++ = letter;
    *end++ = ' ';
  }
  return names;
}

template <class... P>
constexpr const auto& kNamesOf = kShared<names_of<P...>()>;

// Of the parameter at fault, from 1.
[[gnu::cold, gnu::noinline]] inline int position_of(const char* parameters, Fault fault) {
  for (int position = 1; *parameters != '\0'; ++position) {
    const std::size_t length = __builtin_strcspn(parameters, " ") + 1;
    if (__builtin_strncmp(parameters, fault->sentence, length) == 0) return position;
    parameters += length;
  }
  return 0;
}

// Through xerbla_ or cblas_xerbla. The routine is the entry point's symbol, and the parameters are as
// kNamesOf has them.
[[gnu::cold]] void reject(const char* routine, const char* parameters, Fault fault);

}  // namespace kerf
