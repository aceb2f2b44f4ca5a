#include "interface/blas/gemm.h"

#include "driver/cuda/loader.h"
#include "driver/gemm/dispatch.h"
#include "driver/level3/symmetric.h"
#include "interface/export.h"

namespace kerf {
namespace {

template <class T>
KERF_INLINE Fault checked_gemm(const KernelSet& set, Layout layout, Trans transa, Trans transb,
                               Index m, Index n, Index k, T alpha, const T* a, Index lda,
                               const T* b, Index ldb, T beta, T* c, Index ldc) {
  const auto run = [&](Layout known) __attribute__((always_inline))->Fault {
    KERF_CHECK_ALL(check_gemm(known, transa, transb, m, n, k, lda, ldb, ldc));
    const Product<T> p = fold(known, transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
    if constexpr (kIsComplex<T>) {
      const auto [first, second] = conjugations(known, transa, transb);
      multiply<T>(set, p.m, p.n, k, alpha, {p.a, first}, {p.b, second}, beta, p.c);
    } else if (goes_to_device(p)) [[unlikely]] {
      multiply_on_device(p);
    } else {
      gemm(p, set);
    }
    return {};
  };
  // A copy for each layout spares tiny calls a dozen selections.
  if (layout == Layout::kColumnMajor) return run(Layout::kColumnMajor);
  KERF_CHECK_FLAG(layout);
  return run(Layout::kRowMajor);
}

}  // namespace

#define KERF_GEMM_NAMED(name, T)                                                               \
  KERF_MATRIX_ROUTINE(name, (checked_gemm<T>), transa, transb, m, n, k, alpha, a, lda, b, ldb, \
                      beta, c, ldc)
#define KERF_GEMM(letter, T) KERF_GEMM_NAMED(letter##gemm, T)
KERF_ALL_TYPES(KERF_GEMM)

// Three real products in place of four would cost accuracy, so this is plain gemm.
#define KERF_GEMM3M(letter, T) KERF_GEMM_NAMED(letter##gemm3m, T)
KERF_COMPLEX_TYPES(KERF_GEMM3M)

}  // namespace kerf
