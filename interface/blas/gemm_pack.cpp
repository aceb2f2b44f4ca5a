// Weights packed once, in float and double.
#include "interface/blas/gemm_pack.h"
#include "driver/gemm/dispatch.h"
#include "interface/blas/gemm.h"
#include "interface/export.h"

namespace kerf::routines {
namespace {

template <class T>
[[gnu::noinline]] Outcome<> pack(const Context& context, LayoutFlag layout,
                                 IdentifierFlag identifier, TransFlag trans, M m, N n, K k,
                                 Alpha<T> alpha, const T* src, Ld ld, Destination<T> dest) {
  const Matrix<const T> from = rows_by_k(layout, identifier, trans, m, n, k, src, ld);
  KERF_CHECK(layout, identifier, m, n, k, trans, holds(ld, from));
  KERF_REQUIRE(dest != nullptr, dest, "is null");
  prepack<T>(purpose_of(context, kBytes<T>, layout, identifier, m, n, k), alpha, from, dest);
  return {};
}

template <class T>
[[gnu::noinline]] Outcome<> compute(const Context& context, LayoutFlag layout, TransAFlag transa,
                                    TransBFlag transb, M m, N n, K k, ArrayA<T> a, Lda lda,
                                    ArrayB<T> b, Ldb ldb, Beta<T> beta, T* c, Ldc ldc) {
  const bool a_packed = take_packed_flag(transa, lda, m, k);
  const bool b_packed = take_packed_flag(transb, ldb, n, k);
  Product<T> p = product_of<T>(layout, transa, transb, m, n, k, 1, a, lda, b, ldb, beta, c, ldc);
  KERF_CHECK(layout, transa, transb, m, n, k, check_leading_dimensions(p));
  const auto open = [&](Identifier identifier, Operand<T>& operand) {
    return open_prepacked(purpose_of(context, kBytes<T>, layout, identifier, m, n, k), operand,
                          p.alpha);
  };
  KERF_CHECK(a_packed ? check_packed(a, open(Identifier::kA, p.a)) : nullptr);
  KERF_CHECK(b_packed ? check_packed(b, open(Identifier::kB, p.b)) : nullptr);
  multiply(context, p.by_columns());
  return flops<T>(2, m, n, k);
}

}  // namespace

#define KERF_PACKED(letter, T)                             \
  KERF_CBLAS(letter##gemm_pack_get_size, pack_get_size<T>) \
  KERF_CBLAS(letter##gemm_pack, pack<T>)                   \
  KERF_CBLAS(letter##gemm_compute, compute<T>)
KERF_REAL_TYPES(KERF_PACKED)

}  // namespace kerf::routines
