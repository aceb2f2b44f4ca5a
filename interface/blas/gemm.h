// What every kind of gemm call shares: the fold into one Product, and its checks.
#pragma once

#include "driver/gemm/product.h"
#include "interface/storage.h"

namespace kerf {

template <class T>
KERF_INLINE Product<T> product_of(Layout layout, Trans transa, Trans transb, Index m, Index n,
                                  Index k, In<T> alpha, const T* a, Index lda, const T* b,
                                  Index ldb, In<T> beta, T* c, Index ldc) {
  return {alpha, matrix_of(layout, a, m, k, lda, transa), matrix_of(layout, b, k, n, ldb, transb),
          beta, matrix_of(layout, c, m, n, ldc)};
}

template <class T>
KERF_INLINE Fault check_leading_dimensions(const Product<T>& p) {
  return first_fault(holds(Lda{p.a.ld}, p.a), holds(Ldb{p.b.ld}, p.b), holds(Ldc{p.c.ld}, p.c));
}

// The results must follow one another, or be stacked within the leading dimension.
template <class T>
Fault check_batch(const Matrix<T>& c, StrideA stridea, StrideB strideb, StrideC stridec,
                  BatchSize batch_size) {
  KERF_CHECK(stridea, strideb, batch_size);
  if (batch_size <= 1 || c.empty()) return nullptr;
  const Matrix<T> stored = c.by_columns() ? c : c.transposed();
  const Index m = stored.rows, n = stored.columns;
  KERF_REQUIRE(
      stridec >= (n - 1) * c.ld + m || (stridec >= m && (batch_size - 1) * stridec + m <= c.ld),
      stridec, "makes the results overlap");
  return nullptr;
}

}  // namespace kerf
