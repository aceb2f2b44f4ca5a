// What is to be multiplied. gemm, symm, syrk and their relatives all become one Product.
#pragma once

#include <algorithm>
#include <bit>

#include "driver/matrix.h"
#include "kernel/triangle_mask.h"

namespace kerf {

enum class Structure {
  kGeneral,
  kSymmetric,  // One triangle is stored.
  kHermitian,
  kPrepacked,  // `data` is packed panels, as `prepacked_offset` lays them out.
};

// A or B. A plain matrix converts to one.
template <class T>
struct Operand : Matrix<const T> {
  Structure structure = Structure::kGeneral;
  Uplo uplo = Uplo::kAll;  // The triangle that is stored.

  template <class U>
  KERF_INLINE Operand(const Matrix<U>& a, Structure kind = Structure::kGeneral,
                      Uplo stored = Uplo::kAll)
      : Matrix<const T>{a.data, a.rows, a.columns, a.ld, a.layout, a.conjugated},
        structure(kind),
        uplo(stored) {}

  KERF_INLINE bool is_general() const { return structure == Structure::kGeneral; }
  // Or Hermitian.
  KERF_INLINE bool is_symmetric() const { return !is_general() && !is_prepacked(); }
  KERF_INLINE bool is_prepacked() const { return structure == Structure::kPrepacked; }
  KERF_INLINE Operand transposed() const {
    return {Matrix<const T>::transposed(), structure, kerf::transposed(uplo)};
  }
};

// The power of two by which to divide x, so that its larger part is at most 1 and over a half. It stops
// short where the smaller part would underflow, or its own inverse would. It raises no flag.
template <class T, class R = Real<T>>
[[gnu::noinline]] R scale_of(T x) {
  using Bits = std::conditional_t<sizeof(R) == 4, std::uint32_t, std::uint64_t>;
  constexpr R kLeast = std::numeric_limits<R>::min();
  const auto bits = [](R part) { return std::bit_cast<Bits>(magnitude(part)); };
  const auto [smaller, larger] = std::minmax({bits(real(x)), bits(imaginary(x))});
  const Bits fraction = bits(kLeast) - 1;
  Bits scale = larger + fraction;
  if (smaller != 0) scale = std::min(scale, smaller + bits(1) - bits(kLeast));
  return std::bit_cast<R>(std::clamp(scale & ~fraction, bits(kLeast), bits(1 / kLeast)));
}

// What syr2k and her2k add besides alpha * A * B: its transpose, or its adjoint.
enum class Mirror : char { kNone, kTranspose, kAdjoint };

// C = alpha * A * B + beta * C, in all of C or in one triangle. Sizes may be 0.
template <class T>
struct Product {
  T alpha;
  Operand<T> a, b;
  T beta;
  Matrix<T> c;
  Uplo uplo = Uplo::kAll;
  Mirror mirror = Mirror::kNone;  // Only for a triangle of C.

  KERF_INLINE Index m() const { return c.rows; }
  KERF_INLINE Index n() const { return c.columns; }
  KERF_INLINE Index k() const { return a.columns; }

  KERF_INLINE bool only_scales() const { return c.empty() || k() == 0 || alpha == T(0); }
  // Whether it is gemm's kind of product.
  KERF_INLINE bool is_general() const {
    return a.is_general() && b.is_general() && uplo == Uplo::kAll;
  }

  // The same result, as transpose(C) = alpha * transpose(B) * transpose(A) + beta * transpose(C).
  KERF_INLINE Product transposed() const {
    return {alpha,          b.transposed(),         a.transposed(), beta,
            c.transposed(), kerf::transposed(uplo), mirror};
  }
  // Of a product with a mirror image, the first term or the second, each added to beta * C.
  KERF_INLINE Product term(bool second) const {
    if (!second) return {alpha, a, b, beta, c, uplo};
    const bool adjoint = mirror == Mirror::kAdjoint;
    return {conjugate(alpha, adjoint),
            b.transposed().conjugate(adjoint),
            a.transposed().conjugate(adjoint),
            beta,
            c,
            uplo};
  }
  // Field by field: a wide copy would stall on the narrow stores that have just made the original.
  KERF_INLINE Product copy() const { return transposed().transposed(); }
  // The driver takes only products whose C is column-major.
  KERF_INLINE Product by_columns() const { return c.by_columns() ? copy() : transposed(); }

  // The kernels are real. To them a complex product has twice the rows and twice the depth
  // (kernel/generic/gemm/pack_complex.h), and these are its parts as they see them. A mirror image
  // continues the depth.
  KERF_INLINE Index real_m() const { return m() * kParts<T>; }
  KERF_INLINE Index real_k() const { return k() * kParts<T> * (mirror == Mirror::kNone ? 1 : 2); }
  KERF_INLINE View<Real<T>> real_c() const { return parts_of(c); }
  KERF_INLINE TriangleMask mask() const { return {uplo, kParts<T>}; }
  // They apply a real alpha to their sums. Of any other they apply a power of two, and the rest is
  // applied as A is packed. That is near 1 in size, so it barely changes the range of A.
  KERF_INLINE Real<T> real_alpha() const {
    return imaginary(alpha) == 0 ? real(alpha) : scale_of(alpha);
  }
  KERF_INLINE T rest_of_alpha() const {
    return imaginary(alpha) == 0 ? T(1) : 1 / scale_of(alpha) * alpha;
  }
  // A beta that is not real is applied before the product.
  KERF_INLINE Real<T> real_beta() const { return imaginary(beta) == 0 ? real(beta) : 1; }
};

}  // namespace kerf
