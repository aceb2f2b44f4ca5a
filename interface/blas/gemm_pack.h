// What the routines for weights packed once share, in every type. They have MKL's signatures.
#pragma once

#include "driver/gemm/prepacked.h"
#include "interface/outcome.h"
#include "interface/storage.h"

namespace kerf {

KERF_PARAMETER(IdentifierFlag, Flag<Identifier>, identifier);
KERF_PARAMETER(Ld, LeadingDimension, ld);
template <class T>
KERF_PARAMETER(Destination, Parameter<T*>, dest);

constexpr Trans kPacked{151};

// `type` is any number that tells the routine's type from the others.
inline PackedFor purpose_of(const Context& context, Index type, Layout layout,
                            Identifier identifier, Index m, Index n, Index k) {
  return {&context, 4 * type + 2 * Index{ordinal(layout)} + ordinal(identifier),
          identifier == Identifier::kA ? m : n, k};
}

// A, or the transpose of B.
template <class T>
Matrix<const T> rows_by_k(Layout layout, Identifier identifier, Trans trans, Index m, Index n,
                          Index k, const T* x, Index ld) {
  return identifier == Identifier::kA ? matrix_of(layout, x, m, k, ld, trans)
                                      : matrix_of(layout, x, k, n, ld, trans).transposed();
}

// Whether an operand is packed. Then it has no transposition or leading dimension to check, and
// gets valid ones.
template <class Transposition, class Dimension>
bool take_packed_flag(Transposition& trans, Dimension& ld, Index rows, Index k) {
  if (trans != kPacked) return false;
  trans = {Trans::kNo};
  ld = {max(1, max(rows, k))};
  return true;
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

}  // namespace kerf
