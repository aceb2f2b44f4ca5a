// Level 3, apart from gemm itself.
#include "driver/level3/symmetric.h"

#include "driver/level3/triangular.h"
#include "interface/blas/gemm.h"
#include "interface/export.h"
#include "interface/storage.h"

namespace kerf {
namespace {

template <class T>
Input<T> input_of(Layout layout, Trans trans, const T* data, Index ld) {
  return {view_of(layout, trans, data, ld), trans == Trans::kConjugate};
}

constexpr Part part_of(Uplo uplo) { return uplo == Uplo::kLower ? Part::kLower : Part::kUpper; }

template <class T>
Fault gemmtr(const KernelSet& set, Layout layout, Uplo uplo, Trans transa, Trans transb, Index n,
             Index k, T alpha, const T* a, Index lda, const T* b, Index ldb, T beta, T* c,
             Index ldc) {
  KERF_CHECK_ALL(check_triangle(layout, uplo, 0));
  KERF_CHECK_ALL(check_gemm(layout, transa, transb, max(n, 0), n, k, lda, ldb, ldc));
  multiply(set, n, n, k, alpha, input_of(layout, transa, a, lda), input_of(layout, transb, b, ldb),
           beta, view_of(layout, Trans::kNo, c, ldc), part_of(uplo));
  return {};
}

// For the routines with a square A on one side of B.
KERF_INLINE Fault check_sided(Layout layout, Side side, Uplo uplo, Trans transa, Diag diag, Index m,
                              Index n, Index lda, Index ldb) {
  KERF_CHECK_FLAG(layout);
  KERF_CHECK_FLAG(side);
  KERF_CHECK_FLAG(uplo);
  KERF_CHECK_FLAG(transa);
  KERF_CHECK_FLAG(diag);
  KERF_CHECK_SIZE(m);
  KERF_CHECK_SIZE(n);
  KERF_CHECK_LD(lda, side == Side::kLeft ? m : n);
  KERF_CHECK_LD(ldb, least_ld(layout, Trans::kNo, m, n));
  return {};
}

template <class T, Symmetry kSymmetry>
Fault symm(const KernelSet& set, Layout layout, Side side, Uplo uplo, Index m, Index n, T alpha,
           const T* a, Index lda, const T* b, Index ldb, T beta, T* c, Index ldc) {
  KERF_CHECK_ALL(check_sided(layout, side, uplo, Trans::kNo, Diag::kNonUnit, m, n, lda, ldb));
  KERF_CHECK_LD(ldc, least_ld(layout, Trans::kNo, m, n));
  const Input<T> square{view_of(layout, Trans::kNo, a, lda), false, kSymmetry,
                        uplo == Uplo::kLower};
  const Input<T> other = input_of(layout, Trans::kNo, b, ldb);
  const bool left = side == Side::kLeft;
  multiply(set, m, n, left ? m : n, alpha, left ? square : other, left ? other : square, beta,
           view_of(layout, Trans::kNo, c, ldc));
  return {};
}

// C = alpha * op(A) * op(B)' + beta * C, and for rank 2k the mirror image of that product too.
template <class T, Symmetry kSymmetry, bool kTwice>
Fault rank_update(const KernelSet& set, Layout layout, Uplo uplo, Trans trans, Index n, Index k,
                  T alpha, const T* a, Index lda, const T* b, Index ldb, T beta, T* c, Index ldc) {
  constexpr bool kHermitian = kSymmetry == Symmetry::kHermitian;
  KERF_CHECK_ALL(check_triangle(layout, uplo, 0, trans));
  KERF_REQUIRE(!kIsComplex<T> || trans != (kHermitian ? Trans::kYes : Trans::kConjugate),
               "trans has a value that this routine does not take");
  KERF_CHECK_SIZE(n);
  KERF_CHECK_SIZE(k);
  KERF_CHECK_LD(lda, least_ld(layout, trans, n, k));
  KERF_CHECK_LD(ldb, least_ld(layout, trans, n, k));
  KERF_CHECK_LD(ldc, n);
  const View<T> result = view_of(layout, Trans::kNo, c, ldc);
  const auto add = [&](T factor, const Input<T>& left, const Input<T>& right, T old) {
    multiply<T>(set, n, n, k, factor, left,
                {right.view.transposed(), right.conjugated != kHermitian}, old, result,
                part_of(uplo));
  };
  const Input<T> first = input_of(layout, trans, a, lda), second = input_of(layout, trans, b, ldb);
  if (beta == T(1) && (k == 0 || alpha == T(0))) return {};
  add(alpha, first, second, beta);
  if (kTwice) add(conjugate(alpha, kHermitian), second, first, 1);
  for (Index j = 0; kHermitian && j < n; ++j) result(j, j) = real(result(j, j));
  return {};
}

// A Hermitian result takes real scalars, where it could not otherwise stay Hermitian.
template <class T, Symmetry kSymmetry>
using ScalarOf = std::conditional_t<kSymmetry == Symmetry::kHermitian, Real<T>, T>;

template <class T, Symmetry kSymmetry>
Fault syrk(const KernelSet& set, Layout layout, Uplo uplo, Trans trans, Index n, Index k,
           ScalarOf<T, kSymmetry> alpha, const T* a, Index lda, ScalarOf<T, kSymmetry> beta, T* c,
           Index ldc) {
  return rank_update<T, kSymmetry, false>(set, layout, uplo, trans, n, k, alpha, a, lda, a, lda,
                                          beta, c, ldc);
}

template <class T, Symmetry kSymmetry>
Fault syr2k(const KernelSet& set, Layout layout, Uplo uplo, Trans trans, Index n, Index k, T alpha,
            const T* a, Index lda, const T* b, Index ldb, ScalarOf<T, kSymmetry> beta, T* c,
            Index ldc) {
  return rank_update<T, kSymmetry, true>(set, layout, uplo, trans, n, k, alpha, a, lda, b, ldb,
                                         beta, c, ldc);
}

template <class T, bool kSolve>
Fault trmm(const KernelSet& set, Layout layout, Side side, Uplo uplo, Trans transa, Diag diag,
           Index m, Index n, T alpha, const T* a, Index lda, T* b, Index ldb) {
  KERF_CHECK_ALL(check_sided(layout, side, uplo, transa, diag, m, n, lda, ldb));
  // A triangle on the left is one on the right, with both matrices read in the other layout.
  const bool left = side == Side::kLeft, upper = (uplo == Uplo::kUpper) == (transa == Trans::kNo);
  if (left) layout = layout == Layout::kRowMajor ? Layout::kColumnMajor : Layout::kRowMajor;
  apply_triangle<T>(set,
                    {left ? n : m, left ? m : n, view_of(layout, Trans::kNo, b, ldb),
                     view_of(layout, transa, a, lda), upper != left, transa == Trans::kConjugate,
                     diag == Diag::kUnit, kSolve},
                    alpha);
  return {};
}

}  // namespace

#define KERF_SYMMETRIC(prefix, T, symmetry)                                                        \
  KERF_MATRIX_ROUTINE(prefix##mm, (symm<T, symmetry>), side, uplo, m, n, alpha, a, lda, b, ldb,    \
                      beta, c, ldc)                                                                \
  KERF_MATRIX_ROUTINE(prefix##rk, (syrk<T, symmetry>), uplo, trans, n, k, alpha, a, lda, beta, c,  \
                      ldc)                                                                         \
  KERF_MATRIX_ROUTINE(prefix##r2k, (syr2k<T, symmetry>), uplo, trans, n, k, alpha, a, lda, b, ldb, \
                      beta, c, ldc)
#define KERF_GEMMTR(name, T)                                                                      \
  KERF_MATRIX_ROUTINE(name, (gemmtr<T>), uplo, transa, transb, n, k, alpha, a, lda, b, ldb, beta, \
                      c, ldc)
#define KERF_TRIANGULAR(name, T, solve) \
  KERF_MATRIX_ROUTINE(name, (trmm<T, solve>), side, uplo, transa, diag, m, n, alpha, a, lda, b, ldb)

#define KERF_OF_ANY_TYPE(letter, T)                   \
  KERF_SYMMETRIC(letter##sy, T, Symmetry::kSymmetric) \
  KERF_GEMMTR(letter##gemmtr, T)                      \
  KERF_GEMMTR(letter##gemmt, T)                       \
  KERF_TRIANGULAR(letter##trmm, T, false)             \
  KERF_TRIANGULAR(letter##trsm, T, true)
KERF_ALL_TYPES(KERF_OF_ANY_TYPE)
KERF_SYMMETRIC(che, Complex<float>, Symmetry::kHermitian)
KERF_SYMMETRIC(zhe, Complex<double>, Symmetry::kHermitian)

}  // namespace kerf
