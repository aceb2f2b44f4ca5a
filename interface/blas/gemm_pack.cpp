// Weights packed once, with MKL's signatures.
#include "driver/gemm/dispatch.h"
#include "driver/gemm/prepacked.h"
#include "interface/blas/gemm.h"
#include "interface/export.h"

namespace kerf::routines {
namespace {

KERF_PARAMETER(IdentifierFlag, Flag<Identifier>, identifier);
KERF_PARAMETER(Ld, LeadingDimension, ld);
template <class T>
KERF_PARAMETER(Destination, Parameter<T*>, dest);

constexpr Trans kPacked{151};

PackedFor purpose_of(const Context& context, Index element_bytes, Layout layout,
                     Identifier identifier, Index m, Index n, Index k) {
  return {&context, element_bytes, 2 * ordinal(layout) + ordinal(identifier),
          identifier == Identifier::kA ? m : n, k};
}

template <class Array>
Fault check_packed(Array array, Mismatch mismatch) {
  KERF_REQUIRE(mismatch != Mismatch::kNotPacked, array, "was not packed");
  KERF_REQUIRE(mismatch != Mismatch::kOtherSet, array, "was packed for another kernel set");
  KERF_REQUIRE(mismatch != Mismatch::kOtherShape, array,
               "was packed for other sizes, or another type, layout or identifier");
  return nullptr;
}

template <class T>
Outcome<std::size_t> pack_get_size(const Context& /*context*/, IdentifierFlag identifier, M m, N n,
                                   K k) {
  KERF_CHECK(identifier, m, n, k);
  return {prepacked_bytes(identifier == Identifier::kA ? m : n, k, kBytes<T>), {}};
}

template <class T>
Outcome<> pack(const Context& context, LayoutFlag layout, IdentifierFlag identifier,
               TransFlag trans, M m, N n, K k, Alpha<T> alpha, const T* src, Ld ld,
               Destination<T> dest) {
  const Matrix<const T> rows_by_k = identifier == Identifier::kA
                                        ? matrix_of(layout, src, m, k, ld, trans)
                                        : matrix_of(layout, src, k, n, ld, trans).transposed();
  KERF_CHECK(layout, identifier, m, n, k, trans, holds(ld, rows_by_k));
  KERF_REQUIRE(dest != nullptr, dest, "is null");
  prepack<T>(purpose_of(context, kBytes<T>, layout, identifier, m, n, k), alpha, rows_by_k, dest);
  return {};
}

template <class T>
Outcome<> compute(const Context& context, LayoutFlag layout, TransAFlag transa, TransBFlag transb,
                  M m, N n, K k, ArrayA<T> a, Lda lda, ArrayB<T> b, Ldb ldb, Beta<T> beta, T* c,
                  Ldc ldc) {
  // A packed operand has no transposition or leading dimension to check.
  const bool a_packed = transa == kPacked, b_packed = transb == kPacked;
  if (a_packed) transa = {Trans::kNo}, lda = {max(1, max(m, k))};
  if (b_packed) transb = {Trans::kNo}, ldb = {max(1, max(k, n))};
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
