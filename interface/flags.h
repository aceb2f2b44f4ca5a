// The flags of BLAS calls, with CBLAS's values, and how they fold into views.
#pragma once

#include "kernel/banded.h"

namespace kerf {

enum class Layout : int { kRowMajor = 101, kColumnMajor };
enum class Trans : int { kNo = 111, kYes, kConjugate };
enum class Uplo : int { kUpper = 121, kLower };
enum class Diag : int { kNonUnit = 131, kUnit };
enum class Side : int { kLeft = 141, kRight };
// The matrix copies take a fourth choice.
enum class CopyTrans : int { kNo = 111, kYes, kConjugate, kConjugateOnly };
enum class Identifier : int { kA = 161, kB };

// A flag's valid values start at kFirst, one for each letter. Fortran passes the letter.
template <class Flag>
struct FlagTraits;

#define KERF_FLAG(Flag, first, letters)         \
  template <>                                   \
  struct FlagTraits<Flag> {                     \
    static constexpr int kFirst = first;        \
    static constexpr char kLetters[] = letters; \
  };
KERF_FLAG(Layout, 101, "RC")
KERF_FLAG(Trans, 111, "NTC")
KERF_FLAG(CopyTrans, 111, "NTCR")
KERF_FLAG(Uplo, 121, "UL")
KERF_FLAG(Diag, 131, "NU")
KERF_FLAG(Side, 141, "LR")
KERF_FLAG(Identifier, 161, "AB")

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

// With a negative increment, a vector starts at the high end of its memory.
template <class T>
KERF_INLINE Strided<T> vector_of(T* data, Index n, Index increment) {
  return {increment < 0 ? data + (1 - n) * increment : data, increment};
}

}  // namespace kerf
