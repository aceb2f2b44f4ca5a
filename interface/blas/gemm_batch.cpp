#include "driver/gemm/batch.h"
#include "interface/blas/gemm.h"
#include "interface/export.h"

namespace kerf {
namespace {

// A trace shows each group as a call of its own.
template <class T>
constexpr Routine kGroup{
    kIsComplex<T> ? (sizeof(T) == 8 ? "cblas_cgemm_batch_group" : "cblas_zgemm_batch_group")
                  : (sizeof(T) == 4 ? "cblas_sgemm_batch_group" : "cblas_dgemm_batch_group"),
    "layout, transa, transb, m, n, k, alpha, lda, ldb, beta, ldc, batch_size"};

template <class T, class Int>
Fault gemm_batch(const KernelSet& set, Layout layout, const Trans* transa, const Trans* transb,
                 const Int* m, const Int* n, const Int* k, const T* alpha, const T* const* a,
                 const Int* lda, const T* const* b, const Int* ldb, const T* beta, T* const* c,
                 const Int* ldc, Index group_count, const Int* group_size) {
  KERF_CHECK_FLAG(layout);
  KERF_CHECK_SIZE(group_count);
  for (Index g = 0; g < group_count; ++g) {
    KERF_CHECK_ALL(
        check_gemm(layout, transa[g], transb[g], m[g], n[g], k[g], lda[g], ldb[g], ldc[g]));
    KERF_REQUIRE(group_size[g] >= 0, "group_size is negative");
  }
  if (layout == Layout::kRowMajor) std::swap(a, b);
  for (Index g = 0, first = 0; g < group_count; first += group_size[g++]) {
    const Argument shown[] = {show(layout), show(transa[g]), show(transb[g]), show(m[g]),
                              show(n[g]),   show(k[g]),      show(alpha[g]),  show(lda[g]),
                              show(ldb[g]), show(beta[g]),   show(ldc[g]),    show(group_size[g])};
    const TracedCall traced(kGroup<T>, shown, std::size(shown));
    const Product<T> shape = fold<T>(layout, transa[g], transb[g], m[g], n[g], k[g], alpha[g],
                                     nullptr, lda[g], nullptr, ldb[g], beta[g], nullptr, ldc[g]);
    const auto [conjugate_a, conjugate_b] = conjugations(layout, transa[g], transb[g]);
    multiply_batch<T>(set, {shape,
                            conjugate_a,
                            conjugate_b,
                            group_size[g],
                            {.list = a + first},
                            {.list = b + first},
                            {.list = c + first}});
  }
  return {};
}

template <class T>
Fault gemm_batch_strided(const KernelSet& set, Layout layout, Trans transa, Trans transb, Index m,
                         Index n, Index k, T alpha, const T* a, Index lda, Index stridea,
                         const T* b, Index ldb, Index strideb, T beta, T* c, Index ldc,
                         Index stridec, Index batch_size) {
  KERF_CHECK_ALL(check_gemm(layout, transa, transb, m, n, k, lda, ldb, ldc));
  KERF_CHECK_ALL(check_strides(layout, m, n, ldc, stridea, strideb, stridec, batch_size));
  const Product<T> p = fold(layout, transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
  if (layout == Layout::kRowMajor) std::swap(stridea, strideb);
  const auto [conjugate_a, conjugate_b] = conjugations(layout, transa, transb);
  multiply_batch<T>(set, {p,
                          conjugate_a,
                          conjugate_b,
                          batch_size,
                          {p.a.data, stridea},
                          {p.b.data, strideb},
                          {c, stridec}});
  return {};
}

}  // namespace

#define KERF_BATCHES(letter, T)                                                                    \
  KERF_CBLAS(letter##gemm_batch, (gemm_batch<T, Int>), layout, transa, transb, m, n, k, alpha, a,  \
             lda, b, ldb, beta, c, ldc, group_count, group_size)                                   \
  KERF_CBLAS(letter##gemm_batch_strided, (gemm_batch_strided<T>), layout, transa, transb, m, n, k, \
             alpha, a, lda, stridea, b, ldb, strideb, beta, c, ldc, stridec, batch_size)
KERF_ALL_TYPES(KERF_BATCHES)

}  // namespace kerf
