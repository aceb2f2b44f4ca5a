// Updates of rank 1 and 2.
#include "driver/level2/gemv.h"
#include "interface/export.h"
#include "interface/storage.h"

namespace kerf {
namespace {

template <class T, int kCount>
KERF_INLINE void update(const KernelSet& set, Layout layout, const Banded<T>& a,
                        OuterTerm<T> (&&terms)[kCount]) {
  if (layout == Layout::kRowMajor)
    for (OuterTerm<T>& term : terms) term = term.transposed();
  const auto& [alpha, x, conjugate_x, y, conjugate_y] = terms[0];
  if (kCount == 1 && is_small(a) && x.stride == 1 && !conjugate_x) {
    const RankOne<T> term{alpha, x.data, {y.data, y.stride}, conjugate_y};
    return set.typed<T>().update(a, &term, 1);
  }
  Level2<T>::update(set, a, terms, kCount);
}

template <class T, bool kConjugate = false>
Fault ger(const KernelSet& set, Layout layout, Index m, Index n, T alpha, const T* x, Index incx,
          const T* y, Index incy, T* a, Index lda) {
  KERF_CHECK_FLAG(layout);
  KERF_CHECK_SIZE(m);
  KERF_CHECK_SIZE(n);
  KERF_CHECK_INCREMENT(incx);
  KERF_CHECK_INCREMENT(incy);
  KERF_CHECK_LD(lda, least_ld(layout, Trans::kNo, m, n));
  if (m != 0 && n != 0 && alpha != T(0))
    update<T>(set, layout, full_matrix(layout, a, m, n, lda),
              {{alpha, vector_of(x, m, incx), false, vector_of(y, n, incy), kConjugate}});
  return {};
}

// With no y, the update is by x and itself.
template <class T>
void update_symmetric(const KernelSet& set, Layout layout, const Banded<T>& a, T alpha, const T* x,
                      Index incx, const T* y = nullptr, Index incy = 0) {
  if (a.n == 0 || alpha == T(0)) return;
  const Strided<const T> u = vector_of(x, a.n, incx), v = vector_of(y, a.n, incy);
  if (incy == 0) {
    update<T>(set, layout, a, {{alpha, u, false, u, kIsComplex<T>}});
  } else {
    update<T>(
        set, layout, a,
        {{alpha, u, false, v, kIsComplex<T>}, {conjugate(alpha), v, false, u, kIsComplex<T>}});
  }
  for (Index j = 0; kIsComplex<T> && j < a.n; ++j) a.column(j)[j] = real(a.column(j)[j]);
}

KERF_INLINE Fault check_update(Layout layout, Uplo uplo, Index n, Index incx, Index incy = 1) {
  KERF_CHECK_ALL(check_triangle(layout, uplo, n));
  KERF_CHECK_INCREMENT(incx);
  KERF_CHECK_INCREMENT(incy);
  return {};
}

template <class T>
Fault syr(const KernelSet& set, Layout layout, Uplo uplo, Index n, Real<T> alpha, const T* x,
          Index incx, T* a, Index lda) {
  KERF_CHECK_ALL(check_update(layout, uplo, n, incx));
  KERF_CHECK_LD(lda, n);
  update_symmetric<T>(set, layout, full_triangle(is_lower(layout, uplo), a, n, lda), alpha, x,
                      incx);
  return {};
}

template <class T>
Fault spr(const KernelSet& set, Layout layout, Uplo uplo, Index n, Real<T> alpha, const T* x,
          Index incx, T* ap) {
  KERF_CHECK_ALL(check_update(layout, uplo, n, incx));
  update_symmetric<T>(set, layout, packed_triangle(is_lower(layout, uplo), ap, n), alpha, x, incx);
  return {};
}

template <class T>
Fault syr2(const KernelSet& set, Layout layout, Uplo uplo, Index n, T alpha, const T* x, Index incx,
           const T* y, Index incy, T* a, Index lda) {
  KERF_CHECK_ALL(check_update(layout, uplo, n, incx, incy));
  KERF_CHECK_LD(lda, n);
  update_symmetric(set, layout, full_triangle(is_lower(layout, uplo), a, n, lda), alpha, x, incx, y,
                   incy);
  return {};
}

template <class T>
Fault spr2(const KernelSet& set, Layout layout, Uplo uplo, Index n, T alpha, const T* x, Index incx,
           const T* y, Index incy, T* ap) {
  KERF_CHECK_ALL(check_update(layout, uplo, n, incx, incy));
  update_symmetric(set, layout, packed_triangle(is_lower(layout, uplo), ap, n), alpha, x, incx, y,
                   incy);
  return {};
}

}  // namespace

#define KERF_GER(name, ...) \
  KERF_MATRIX_ROUTINE(name, (ger<__VA_ARGS__>), m, n, alpha, x, incx, y, incy, a, lda)
KERF_GER(sger, float)
KERF_GER(dger, double)
KERF_GER(cgeru, Complex<float>)
KERF_GER(zgeru, Complex<double>)
KERF_GER(cgerc, Complex<float>, true)
KERF_GER(zgerc, Complex<double>, true)

#define KERF_SYMMETRIC(full, packed, T)                                             \
  KERF_MATRIX_ROUTINE(full, (syr<T>), uplo, n, alpha, x, incx, a, lda)              \
  KERF_MATRIX_ROUTINE(packed, (spr<T>), uplo, n, alpha, x, incx, ap)                \
  KERF_MATRIX_ROUTINE(full##2, (syr2<T>), uplo, n, alpha, x, incx, y, incy, a, lda) \
  KERF_MATRIX_ROUTINE(packed##2, (spr2<T>), uplo, n, alpha, x, incx, y, incy, ap)
KERF_SYMMETRIC(ssyr, sspr, float)
KERF_SYMMETRIC(dsyr, dspr, double)
KERF_SYMMETRIC(cher, chpr, Complex<float>)
KERF_SYMMETRIC(zher, zhpr, Complex<double>)

}  // namespace kerf
