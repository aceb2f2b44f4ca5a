#include "interface/blas/gemm.h"

#include "driver/cuda/loader.h"
#include "driver/gemm/dispatch.h"
#include "driver/level3/three_products.h"
#include "interface/export.h"

namespace kerf::routines {
namespace {

template <class T>
KERF_INLINE Outcome<> gemm(const Context& context, LayoutFlag layout, TransAFlag transa,
                           TransBFlag transb, M m, N n, K k, Alpha<T> alpha, const T* a, Lda lda,
                           const T* b, Ldb ldb, Beta<T> beta, T* c, Ldc ldc) {
  const auto run = [&](Layout known) __attribute__((always_inline))->Outcome<> {
    const Product<T> given =
        product_of(known, transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
    KERF_CHECK(transa, transb, m, n, k);
    KERF_CHECK(check_leading_dimensions(given));
    if (const Product<T> p = given.by_columns(); !multiplied_on_device(p)) multiply(context, p);
    return flops<T>(2, m, n, k);
  };
  // A copy for each layout spares tiny calls a dozen selections.
  if (layout == Layout::kColumnMajor) return run(Layout::kColumnMajor);
  KERF_CHECK(layout);
  return run(Layout::kRowMajor);
}

template <class T>
[[gnu::noinline]] Outcome<> gemm3m(const Context& context, LayoutFlag layout, TransAFlag transa,
                                   TransBFlag transb, M m, N n, K k, Alpha<T> alpha, const T* a,
                                   Lda lda, const T* b, Ldb ldb, Beta<T> beta, T* c, Ldc ldc) {
  const Product<T> p =
      product_of(layout, transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
  KERF_CHECK(layout, transa, transb, m, n, k, check_leading_dimensions(p));
  multiply_by_three_products(context, p.by_columns());
  return flops<T>(2, m, n, k);
}

}  // namespace

#define KERF_GEMM(letter, T) KERF_MATRIX_ROUTINE(letter##gemm, gemm<T>)
KERF_ALL_TYPES(KERF_GEMM)

#define KERF_GEMM3M(letter, T) KERF_MATRIX_ROUTINE(letter##gemm3m, gemm3m<T>)
KERF_COMPLEX_TYPES(KERF_GEMM3M)

}  // namespace kerf::routines
