#include "interface/gemm.h"

#include "driver/gemm.h"
#include "interface/export.h"

namespace kerf {
namespace {

template <class T>
KERF_INLINE Fault checked_gemm(const KernelSet& set, Layout layout, Trans transa, Trans transb,
                               Index m, Index n, Index k, T alpha, const T* a, Index lda,
                               const T* b, Index ldb, T beta, T* c, Index ldc) {
  const auto run = [&](Layout known) __attribute__((always_inline))->Fault {
    KERF_CHECK_ALL(check_gemm(known, transa, transb, m, n, k, lda, ldb, ldc));
    gemm(fold(known, transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc), set.of<T>());
    return {};
  };
  // A copy for each layout spares tiny calls a dozen selections.
  if (layout == Layout::kColumnMajor) return run(Layout::kColumnMajor);
  KERF_CHECK_FLAG(layout);
  return run(Layout::kRowMajor);
}

}  // namespace

#define KERF_GEMM(letter, T)                                                                    \
  KERF_MATRIX_ROUTINE(letter##gemm, checked_gemm<T>, transa, transb, m, n, k, alpha, a, lda, b, \
                      ldb, beta, c, ldc)
KERF_GEMM(s, float)
KERF_GEMM(d, double)

}  // namespace kerf
