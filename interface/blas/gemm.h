// What every kind of gemm call shares: the checks, and the fold into one column-major product.
#pragma once

#include <utility>

#include "interface/errors.h"
#include "kernel/gemm_kernels.h"

namespace kerf {

KERF_INLINE Fault check_gemm(Layout layout, Trans transa, Trans transb, Index m, Index n, Index k,
                             Index lda, Index ldb, Index ldc) {
  KERF_CHECK_FLAG(layout);
  KERF_CHECK_FLAG(transa);
  KERF_CHECK_FLAG(transb);
  KERF_CHECK_SIZE(m);
  KERF_CHECK_SIZE(n);
  KERF_CHECK_SIZE(k);
  KERF_CHECK_LD(lda, least_ld(layout, transa, m, k));
  KERF_CHECK_LD(ldb, least_ld(layout, transb, k, n));
  KERF_CHECK_LD(ldc, least_ld(layout, Trans::kNo, m, n));
  return {};
}

// The results must follow one another, or be stacked within the leading dimension.
inline Fault check_strides(Layout layout, Index m, Index n, Index ldc, Index stridea, Index strideb,
                           Index stridec, Index batch_size) {
  KERF_CHECK_SIZE(stridea);
  KERF_CHECK_SIZE(strideb);
  KERF_CHECK_SIZE(batch_size);
  if (batch_size <= 1 || m == 0 || n == 0) return {};
  if (layout == Layout::kRowMajor) std::swap(m, n);
  KERF_REQUIRE(
      stridec >= (n - 1) * ldc + m || (stridec >= m && (batch_size - 1) * stridec + m <= ldc),
      "stridec makes the results overlap");
  return {};
}

// A row-major product is the column-major product of the transposes, in the other order.
template <class T>
KERF_INLINE Product<T> fold(Layout layout, Trans transa, Trans transb, Index m, Index n, Index k,
                            T alpha, const T* a, Index lda, const T* b, Index ldb, T beta, T* c,
                            Index ldc) {
  if (layout == Layout::kRowMajor) {
    std::swap(transa, transb);
    std::swap(m, n);
    std::swap(a, b);
    std::swap(lda, ldb);
  }
  constexpr Layout kColumns = Layout::kColumnMajor;
  return {m,
          n,
          k,
          alpha,
          beta,
          view_of(kColumns, transa, a, lda),
          view_of(kColumns, transb, b, ldb),
          {c, 1, ldc}};
}

// Whether each factor of the folded product is conjugated.
KERF_INLINE std::pair<bool, bool> conjugations(Layout layout, Trans transa, Trans transb) {
  if (layout == Layout::kRowMajor) std::swap(transa, transb);
  return {transa == Trans::kConjugate, transb == Trans::kConjugate};
}

}  // namespace kerf
