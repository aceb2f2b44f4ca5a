// Level 3, apart from gemm itself.
#include "driver/blas.h"
#include "interface/blas/gemm.h"
#include "interface/export.h"

namespace kerf::routines {
namespace {

template <class T>
Outcome<> gemmtr(const Context& context, LayoutFlag layout, UploFlag uplo, TransAFlag transa,
                 TransBFlag transb, N n, K k, Alpha<T> alpha, const T* a, Lda lda, const T* b,
                 Ldb ldb, Beta<T> beta, T* c, Ldc ldc) {
  const Product<T> p =
      product_of(layout, transa, transb, n, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
  KERF_CHECK(layout, uplo, transa, transb, n, k, check_leading_dimensions(p));
  gemmt<T>(context, alpha, p.a, p.b, beta, {p.c, uplo});
  return flops<T>(n, n, k);
}

template <class T, Structure kStructure>
Outcome<> symm(const Context& context, LayoutFlag layout, SideFlag side, UploFlag uplo, M m, N n,
               Alpha<T> alpha, const T* a, Lda lda, const T* b, Ldb ldb, Beta<T> beta, T* c,
               Ldc ldc) {
  const bool left = side == Side::kLeft;
  const Index order = left ? m : n;
  const Operand<T> square(matrix_of(layout, a, order, order, lda), kStructure, uplo);
  const Operand<T> other = matrix_of(layout, b, m, n, ldb);
  const Matrix<T> result = matrix_of(layout, c, m, n, ldc);
  KERF_CHECK(layout, side, uplo, m, n, holds(lda, square), holds(ldb, other), holds(ldc, result));
  const Product<T> p{alpha, left ? square : other, left ? other : square, beta, result};
  multiply(context, p.by_columns());
  return flops<T>(2, m, n, order);
}

// A Hermitian result takes real scalars, where it could not otherwise stay Hermitian.
template <class T, Structure kStructure>
using ScalarOf = std::conditional_t<kStructure == Structure::kHermitian, Real<T>, T>;

// If complex, syrk and syr2k take only N and T, and herk and her2k only N and C.
template <class T, Structure kStructure>
KERF_INLINE Fault check_update(TransFlag trans) {
  KERF_CHECK(trans);
  constexpr Trans kOwn = kStructure == Structure::kHermitian ? Trans::kConjugate : Trans::kYes;
  KERF_REQUIRE(!kIsComplex<T> || trans == Trans::kNo || trans == kOwn, trans,
               "has a value that this routine does not take");
  return nullptr;
}

template <class T, Structure kStructure>
Outcome<> syrk(const Context& context, LayoutFlag layout, UploFlag uplo, TransFlag trans, N n, K k,
               Alpha<ScalarOf<T, kStructure>> alpha, const T* a, Lda lda,
               Beta<ScalarOf<T, kStructure>> beta, T* c, Ldc ldc) {
  const Matrix<const T> factor = matrix_of(layout, a, n, k, lda, trans);
  const Triangle<T> result{matrix_of(layout, c, n, n, ldc), uplo};
  KERF_CHECK(layout, uplo, check_update<T, kStructure>(trans), n, k, holds(lda, factor),
             at_least(ldc, n));
  if constexpr (kStructure == Structure::kHermitian) {
    herk(context, alpha, factor, beta, result);
  } else {
    kerf::syrk(context, alpha, factor, beta, result);
  }
  return flops<T>(n, n, k);
}

template <class T, Structure kStructure>
Outcome<> syr2k(const Context& context, LayoutFlag layout, UploFlag uplo, TransFlag trans, N n, K k,
                Alpha<T> alpha, const T* a, Lda lda, const T* b, Ldb ldb,
                Beta<ScalarOf<T, kStructure>> beta, T* c, Ldc ldc) {
  const Matrix<const T> first = matrix_of(layout, a, n, k, lda, trans),
                        second = matrix_of(layout, b, n, k, ldb, trans);
  const Triangle<T> result{matrix_of(layout, c, n, n, ldc), uplo};
  KERF_CHECK(layout, uplo, check_update<T, kStructure>(trans), n, k, holds(lda, first),
             holds(ldb, second), at_least(ldc, n));
  if constexpr (kStructure == Structure::kHermitian) {
    her2k(context, alpha, first, second, beta, result);
  } else {
    kerf::syr2k(context, alpha, first, second, beta, result);
  }
  return flops<T>(2, n, n, k);
}

template <class T, Operation kOperation>
Outcome<> trxm(const Context& context, LayoutFlag layout, SideFlag side, UploFlag uplo,
               TransAFlag transa, DiagFlag diag, M m, N n, Alpha<T> alpha, const T* a, Lda lda,
               T* b, Ldb ldb) {
  const Index order = side == Side::kLeft ? m : n;
  const Matrix<T> result = matrix_of(layout, b, m, n, ldb);
  KERF_CHECK(layout, side, uplo, transa, diag, m, n, at_least(lda, order), holds(ldb, result));
  const Triangle<const T> triangle{matrix_of(layout, a, order, order, lda, transa),
                                   transposes(transa) ? transposed(uplo) : uplo, diag};
  if (side == Side::kLeft) {
    kerf::trxm(context, kOperation, triangle, result, alpha);
  } else {
    kerf::trxm(context, kOperation, result, triangle, alpha);
  }
  return flops<T>(m, n, order);
}

}  // namespace

#define KERF_SYMMETRIC(prefix, T, structure)                     \
  KERF_MATRIX_ROUTINE(prefix##mm, symm<T, Structure::structure>) \
  KERF_MATRIX_ROUTINE(prefix##rk, syrk<T, Structure::structure>) \
  KERF_MATRIX_ROUTINE(prefix##r2k, syr2k<T, Structure::structure>)

#define KERF_OF_ANY_TYPE(letter, T)                                \
  KERF_SYMMETRIC(letter##sy, T, kSymmetric)                        \
  KERF_MATRIX_ROUTINE(letter##gemmtr, gemmtr<T>)                   \
  KERF_MATRIX_ROUTINE(letter##gemmt, gemmtr<T>)                    \
  KERF_MATRIX_ROUTINE(letter##trmm, trxm<T, Operation::kMultiply>) \
  KERF_MATRIX_ROUTINE(letter##trsm, trxm<T, Operation::kSolve>)
KERF_ALL_TYPES(KERF_OF_ANY_TYPE)
KERF_SYMMETRIC(che, Complex<float>, kHermitian)
KERF_SYMMETRIC(zhe, Complex<double>, kHermitian)

}  // namespace kerf::routines
