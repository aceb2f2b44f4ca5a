// Norms of matrices. As in the reference, nothing is checked.
#include "interface/lapack/conventions.h"

namespace kerf {

// Two of the norms have a second letter.
enum class NormLetter { kFirst = 201 };
KERF_FLAG(NormLetter, 201, "MOIF1E")

namespace routines {
namespace {

KERF_PARAMETER(NormFlag, Flag<NormLetter>, norm);

Norm norm_of(NormLetter letter) {
  using enum Norm;
  constexpr Norm kNorms[] = {kLargest, kOne, kInfinity, kFrobenius, kOne, kFrobenius};
  return kNorms[ordinal(letter)];
}

template <class T>
Outcome<Real<T>> lange(const Context& context, NormFlag norm, M m, N n, const T* a, Lda lda,
                       Real<T>* work) {
  if (m <= 0 || n <= 0 || !is_valid<NormLetter>(norm)) return {};
  return {kerf::lange<T>(context, norm_of(norm), {a, m, n, lda}, work), flops<T>(m, n)};
}

template <class T>
Outcome<Real<T>> lanhe(const Context& context, NormFlag norm, UploFlag uplo, N n, const T* a,
                       Lda lda, Real<T>* work) {
  if (n <= 0 || !is_valid<NormLetter>(norm)) return {};
  return {kerf::lanhe<T>(context, norm_of(norm), {{a, n, n, lda}, uplo}, work), flops<T>(n, n)};
}

}  // namespace

#define KERF_DEFINE(t, T, kind)         \
  KERF_FORTRAN_WEAK(t##lange, lange<T>) \
  KERF_FORTRAN_WEAK(t##lan##kind, lanhe<T>)
#define KERF_DEFINE_REAL(t, T) KERF_DEFINE(t, T, sy)
#define KERF_DEFINE_COMPLEX(t, T) KERF_DEFINE(t, T, he)
KERF_REAL_TYPES(KERF_DEFINE_REAL)
KERF_COMPLEX_TYPES(KERF_DEFINE_COMPLEX)

}  // namespace routines
}  // namespace kerf
