// Batches of products, with MKL's signatures.
#include "driver/gemm/batch.h"
#include "interface/blas/gemm.h"
#include "interface/export.h"

namespace kerf::routines {
namespace {

KERF_PARAMETER(GroupCount, Size, group_count);
KERF_PARAMETER(GroupSize, Size, group_size);

// A trace shows each group as a call of this routine.
template <class T>
constexpr const char* kGroup = kIsComplex<T> ? (sizeof(T) == 8 ? "cblas_cgemm_batch_group"
                                                               : "cblas_zgemm_batch_group")
                                             : (sizeof(T) == 4 ? "cblas_sgemm_batch_group"
                                                               : "cblas_dgemm_batch_group");

// One group's arguments, whatever the caller's integers and flags.
template <class T>
struct Group {
  LayoutFlag layout;
  TransAFlag transa;
  TransBFlag transb;
  M m;
  N n;
  K k;
  Alpha<T> alpha;
  Lda lda;
  Ldb ldb;
  Beta<T> beta;
  Ldc ldc;
  GroupSize size;

  Product<T> product() const {
    return product_of<T>(layout, transa, transb, m, n, k, alpha, nullptr, lda, nullptr, ldb, beta,
                         nullptr, ldc);
  }

  [[gnu::noinline]] Fault check() const {
    return first_fault(transa, transb, m, n, k, check_leading_dimensions(product()), size);
  }

  [[gnu::noinline]] void multiply(const Context& context, const T* const* a, const T* const* b,
                                  T* const* c) const {
    const BatchSize count{size.value};
    const Arguments shown(layout, transa, transb, m, n, k, alpha, lda, ldb, beta, ldc, count);
    const TracedCall traced(kGroup<T>, shown);
    const Batch<T> batch{product(), count, {.list = a}, {.list = b}, {.list = c}};
    multiply_batch(context, batch.by_columns());
    traced.finish(flops<T>(2, m, n, k, count));
  }
};

// Fortran's flags are letters.
template <class T, class Int, class Letter = Trans>
[[gnu::noinline]] Outcome<> gemm_batch(const Context& context, LayoutFlag layout,
                                       Each<TransAFlag, Letter> transa,
                                       Each<TransBFlag, Letter> transb, Each<M, Int> m,
                                       Each<N, Int> n, Each<K, Int> k, Each<Alpha<T>> alpha,
                                       const T* const* a, Each<Lda, Int> lda, const T* const* b,
                                       Each<Ldb, Int> ldb, Each<Beta<T>> beta, T* const* c,
                                       Each<Ldc, Int> ldc, GroupCount group_count,
                                       Each<GroupSize, Int> group_size) {
  const auto group = [&](Index g) __attribute__((noinline)) {
    return Group<T>{layout,   transa[g], transb[g], m[g],    n[g],   k[g],
                    alpha[g], lda[g],    ldb[g],    beta[g], ldc[g], group_size[g]};
  };
  KERF_CHECK(layout, group_count);
  for (Index g = 0; g < group_count; ++g) {
    KERF_CHECK(group(g).check());
  }
  const auto multiply_group = [&](Index g, Index first) {
    group(g).multiply(context, a + first, b + first, c + first);
  };
  // A trace has the groups in order.
  if (group_count <= 1 || untraced_context.load(std::memory_order_relaxed) == nullptr) {
    for (Index g = 0, first = 0; g < group_count; first += group_size[g++])
      multiply_group(g, first);
    return kCountedInParts;
  }
  const auto cost_of = [&](Index g, GroupCost& cost) {
    constexpr Index kCyclesOfAGroup = 100;
    const Index each = cycles_for_each<T>(context, m[g], n[g], k[g]);
    cost = {group_size[g], kCyclesOfAGroup + saturating_product(each, group_size[g])};
  };
  multiply_groups(group_count, cost_of, multiply_group);
  return kCountedInParts;
}

template <class T>
Outcome<> gemm_batch_strided(const Context& context, LayoutFlag layout, TransAFlag transa,
                             TransBFlag transb, M m, N n, K k, Alpha<T> alpha, const T* a, Lda lda,
                             StrideA stridea, const T* b, Ldb ldb, StrideB strideb, Beta<T> beta,
                             T* c, Ldc ldc, StrideC stridec, BatchSize batch_size) {
  const Product<T> p =
      product_of(layout, transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
  KERF_CHECK(layout, transa, transb, m, n, k, check_leading_dimensions(p));
  KERF_CHECK(check_batch(p.c, stridea, strideb, stridec, batch_size));
  multiply_batch(context,
                 Batch<T>{p, batch_size, {a, stridea}, {b, strideb}, {c, stridec}}.by_columns());
  return flops<T>(2, m, n, k, batch_size);
}

}  // namespace

#define KERF_BATCHES(letter, T)                                                 \
  KERF_CBLAS(letter##gemm_batch, gemm_batch<T, Int>)                            \
  KERF_FORTRAN(letter##gemm_batch, ColumnMajor<gemm_batch<T, Int, char>>::call) \
  KERF_MATRIX_ROUTINE(letter##gemm_batch_strided, gemm_batch_strided<T>)
KERF_ALL_TYPES(KERF_BATCHES)

}  // namespace kerf::routines
