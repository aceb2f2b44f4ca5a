// The flags of BLAS calls, with CBLAS's values, and how they fold into views.
#pragma once

#include "kernel/view.h"

namespace kerf {

enum class Layout : int { kRowMajor = 101, kColumnMajor };
enum class Trans : int { kNo = 111, kYes, kConjugate };
enum class Identifier : int { kA = 161, kB };

// A flag's valid values start at kFirst, one for each letter. Fortran passes the letter.
template <class Flag>
struct FlagTraits;

// clang-format off
template <> struct FlagTraits<Layout> { static constexpr int kFirst = 101; static constexpr char kLetters[] = "RC"; };
template <> struct FlagTraits<Trans>  { static constexpr int kFirst = 111; static constexpr char kLetters[] = "NTC"; };
template <> struct FlagTraits<Identifier> { static constexpr int kFirst = 161; static constexpr char kLetters[] = "AB"; };
// clang-format on

template <class Flag>
constexpr unsigned kValuesOf = sizeof FlagTraits<Flag>::kLetters - 1;

template <class Flag>
constexpr unsigned ordinal(Flag flag) {
  return static_cast<unsigned>(flag) - FlagTraits<Flag>::kFirst;
}

template <class Flag>
constexpr bool is_valid(Flag flag) {
  return ordinal(flag) < kValuesOf<Flag>;
}

// In either letter case. Any other letter gives an invalid flag.
template <class Flag>
constexpr Flag flag_from_letter(char letter) {
  unsigned index = 0;
  while (index < kValuesOf<Flag> && FlagTraits<Flag>::kLetters[index] != (letter & ~0x20)) ++index;
  return static_cast<Flag>(FlagTraits<Flag>::kFirst + index);
}

// Whether op(X) has contiguous columns.
constexpr bool by_columns(Layout layout, Trans trans = Trans::kNo) {
  return (layout == Layout::kColumnMajor) == (trans == Trans::kNo);
}

// The least leading dimension that holds op(X) of rows × columns.
constexpr Index least_ld(Layout layout, Trans trans, Index rows, Index columns) {
  return by_columns(layout, trans) ? rows : columns;
}

// op(X), conjugation aside.
template <class T>
constexpr View<T> view_of(Layout layout, Trans trans, T* data, Index ld) {
  const bool columns = by_columns(layout, trans);
  return {data, columns ? 1 : ld, columns ? ld : 1};
}

}  // namespace kerf
