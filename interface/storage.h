// Level 2's three kinds of storage, each read as column-major. A row-major matrix is its transpose.
#pragma once

#include <utility>

#include "interface/errors.h"

namespace kerf {

template <class T>
KERF_INLINE Banded<T> full_matrix(Layout layout, T* a, Index m, Index n, Index lda) {
  if (layout == Layout::kRowMajor) std::swap(m, n);
  return {a, m, n, lda, 0, m - 1, n - 1};
}

template <class T>
Banded<T> band_matrix(Layout layout, T* a, Index m, Index n, Index kl, Index ku, Index lda) {
  if (layout == Layout::kRowMajor) std::swap(m, n), std::swap(kl, ku);
  return {a + ku, m, n, lda - 1, 0, min(kl, m - 1), min(ku, n - 1)};
}

constexpr bool is_lower(Layout layout, Uplo uplo) {
  return (uplo == Uplo::kLower) == (layout == Layout::kColumnMajor);
}

template <class T>
Banded<T> full_triangle(bool lower, T* a, Index n, Index lda) {
  return {a, n, n, lda, 0, lower ? n - 1 : 0, lower ? 0 : n - 1};
}

template <class T>
Banded<T> band_triangle(bool lower, T* a, Index n, Index k, Index lda) {
  return band_matrix(Layout::kColumnMajor, a, n, n, lower ? k : 0, lower ? 0 : k, lda);
}

template <class T>
Banded<T> packed_triangle(bool lower, T* a, Index n) {
  return lower ? Banded<T>{a, n, n, n - 1, -1, n - 1, 0} : Banded<T>{a, n, n, 1, 1, 0, n - 1};
}

KERF_INLINE Fault check_triangle(Layout layout, Uplo uplo, Index n, Trans trans = Trans::kNo,
                                 Diag diag = Diag::kNonUnit) {
  KERF_CHECK_FLAG(layout);
  KERF_CHECK_FLAG(uplo);
  KERF_CHECK_FLAG(trans);
  KERF_CHECK_FLAG(diag);
  KERF_CHECK_SIZE(n);
  return {};
}

}  // namespace kerf
