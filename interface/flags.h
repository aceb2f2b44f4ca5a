// The flags of BLAS calls, with CBLAS's values and Fortran's letters.
#pragma once

#include <array>

#include "kernel/flags.h"
#include "kernel/index.h"

namespace kerf {

// The last is OpenBLAS's: the conjugate, not transposed.
enum class Trans : int { kNo = 111, kYes, kConjugate, kConjugateOnly };
enum class Identifier : int { kA = 161, kB };
// What is added to an integer result: one row to all its rows, one column, or one number.
enum class Offset : int { kRow = 171, kColumn, kFixed };

constexpr bool transposes(Trans trans) {
  return trans == Trans::kYes || trans == Trans::kConjugate;
}
constexpr bool conjugates(Trans trans) { return trans >= Trans::kConjugate; }

// A flag's valid values start at kFirst, one for each letter.
template <class Enum>
struct FlagTraits;

#define KERF_FLAG(Enum, first, letters)         \
  template <>                                   \
  struct FlagTraits<Enum> {                     \
    static constexpr int kFirst = first;        \
    static constexpr char kLetters[] = letters; \
  };
KERF_FLAG(Layout, 101, "RC")
KERF_FLAG(Trans, 111, "NTCR")
KERF_FLAG(Uplo, 121, "UL")
KERF_FLAG(Diag, 131, "NU")
KERF_FLAG(Side, 141, "LR")
KERF_FLAG(Identifier, 161, "AB")
KERF_FLAG(Offset, 171, "RCF")

template <class Enum>
constexpr unsigned kValuesOf = sizeof FlagTraits<Enum>::kLetters - 1;

template <class Enum>
constexpr unsigned ordinal(Enum flag) {
  return static_cast<unsigned>(flag) - FlagTraits<Enum>::kFirst;
}

template <class Enum>
constexpr bool is_valid(Enum flag) {
  return ordinal(flag) < kValuesOf<Enum>;
}

// By letter, in either case. Any other letter gives an invalid flag.
template <class Enum>
[[gnu::visibility("hidden")]] inline constexpr auto kFlagsByLetter = [] {
  using Traits = FlagTraits<Enum>;
  std::array<unsigned char, 256> flags{};
  flags.fill(Traits::kFirst + kValuesOf<Enum>);
  for (unsigned at = 0; at < kValuesOf<Enum>; ++at)
    flags[Traits::kLetters[at]] = flags[Traits::kLetters[at] | ('a' - 'A')] = Traits::kFirst + at;
  return flags;
}();

template <class Enum>
KERF_INLINE constexpr Enum flag_from_letter(char letter) {
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): a flag may hold any int.
  return static_cast<Enum>(kFlagsByLetter<Enum>[static_cast<unsigned char>(letter)]);
}

}  // namespace kerf
