// Level 1 reports no errors: a size below 1 means nothing to do, and so does an increment below 1
// in scal, asum and amax.
#include "driver/level1/vectors.h"

#include "driver/level1/givens.h"
#include "interface/export.h"

namespace kerf {
namespace {

// Whether a kernel can take the call as it is. A single comparison also rules out n < 1.
template <class T>
KERF_INLINE bool is_plain(Index n, Index incx, Index incy = 1) {
  return incx == 1 && incy == 1 && static_cast<std::size_t>(n - 1) < kShortBytes / sizeof(T);
}

template <class T>
KERF_INLINE void axpy(const KernelSet& set, Index n, T alpha, const T* x, Index incx, T* y,
                      Index incy) {
  if (alpha == T(0)) return;
  if (is_plain<T>(n, incx, incy)) return set.typed<T>().axpy(n, alpha, x, y);
  if (n > 0) Level1<T>::axpy(set, n, alpha, vector_of(x, n, incx), vector_of(y, n, incy));
}

template <class T>
void axpby(const KernelSet& set, Index n, T alpha, const T* x, Index incx, T beta, T* y,
           Index incy) {
  if (n > 0) Level1<T>::axpby(set, n, alpha, vector_of(x, n, incx), beta, vector_of(y, n, incy));
}

template <class T>
KERF_INLINE void scal(const KernelSet& set, Index n, T alpha, T* x, Index incx) {
  if (alpha == T(1)) return;
  if (is_plain<T>(n, incx)) return set.typed<T>().scal(n, alpha, x);
  if (n > 0 && incx > 0) Level1<T>::scal(set, n, alpha, {x, incx});
}

template <class T>
void scal_by_real(const KernelSet& set, Index n, Real<T> alpha, T* x, Index incx) {
  if (incx == 1) return scal(set, 2 * n, alpha, parts_of(x), 1);
  for (const int part : {0, 1}) scal(set, n, alpha, parts_of(x) + part, 2 * incx);
}

template <class T>
void copy(const KernelSet& /*set*/, Index n, const T* x, Index incx, T* y, Index incy) {
  if (n > 0) Level1<T>::copy(n, vector_of(x, n, incx), vector_of(y, n, incy));
}

template <class T>
void swap(const KernelSet& set, Index n, T* x, Index incx, T* y, Index incy) {
  if (is_plain<T>(n, incx, incy))
    return set.of<T>().vectors.swap(n * kParts<T>, parts_of(x), parts_of(y));
  if (n > 0) Level1<T>::swap(set, n, vector_of(x, n, incx), vector_of(y, n, incy));
}

template <class T>
KERF_INLINE void rotate(const KernelSet& set, Index n, T* x, Index incx, T* y, Index incy,
                        const Rotation<Real<T>>& rotation) {
  if (is_plain<T>(n, incx, incy))
    return set.of<T>().vectors.rotate(n * kParts<T>, parts_of(x), parts_of(y), rotation);
  if (n > 0) Level1<T>::rotate(set, n, vector_of(x, n, incx), vector_of(y, n, incy), rotation);
}

template <class T>
KERF_INLINE void rot(const KernelSet& set, Index n, T* x, Index incx, T* y, Index incy, Real<T> c,
                     Real<T> s) {
  rotate(set, n, x, incx, y, incy, {c, s, -s, c});
}

template <class R>
void rotm(const KernelSet& set, Index n, R* x, Index incx, R* y, Index incy, const R* param) {
  if (n < 1 || param[0] == -2) return;
  const bool has_diagonal = param[0] != 0, has_others = param[0] <= 0;
  rotate(set, n, x, incx, y, incy,
         {has_diagonal ? param[1] : 1, has_others ? param[3] : 1, has_others ? param[2] : -1,
          has_diagonal ? param[4] : 1});
}

template <class T>
void rotg(const KernelSet& /*set*/, T* a, T* b, Real<T>* c, T* s) {
  make_rotation(*a, *b, *c, *s);
}

template <class R>
void rotmg(const KernelSet& /*set*/, R* d1, R* d2, R* x1, R y1, R* param) {
  make_modified_rotation(*d1, *d2, *x1, y1, param);
}

template <class T, bool kConjugate = false>
KERF_INLINE T dot(const KernelSet& set, Index n, const T* x, Index incx, const T* y, Index incy) {
  if (is_plain<T>(n, incx, incy)) return set.typed<T>().dot(n, x, y, kConjugate);
  return n > 0 ? Level1<T>::dot(set, n, vector_of(x, n, incx), vector_of(y, n, incy), kConjugate)
               : 0;
}

double dsdot(const KernelSet& set, Index n, const float* x, Index incx, const float* y,
             Index incy) {
  return n > 0 ? dot_in_double(set, n, vector_of(x, n, incx), vector_of(y, n, incy)) : 0;
}

float sdsdot(const KernelSet& set, Index n, float alpha, const float* x, Index incx, const float* y,
             Index incy) {
  return static_cast<float>(alpha + dsdot(set, n, x, incx, y, incy));
}

template <class T>
KERF_INLINE Real<T> asum(const KernelSet& set, Index n, const T* x, Index incx) {
  if (is_plain<T>(n, incx)) return set.of<T>().vectors.asum(n * kParts<T>, parts_of(x));
  return n > 0 && incx > 0 ? Level1<T>::asum(set, n, {x, incx}) : 0;
}

template <class T>
KERF_INLINE Real<T> nrm2(const KernelSet& set, Index n, const T* x, Index incx) {
  if (is_plain<T>(n, incx))
    return Level1<T>::norm_from(set.of<T>().vectors.sum_of_squares(n * kParts<T>, parts_of(x)), n,
                                {x, 1});
  return n > 0 ? Level1<T>::nrm2(set, n, vector_of(x, n, incx)) : 0;
}

// Indices count from kFirst. As in the reference, a NaN wins only if it comes first.
template <class T, Index kFirst>
KERF_INLINE Index amax(const KernelSet& set, Index n, const T* x, Index incx) {
  if (n < 1 || incx < 1) return 0;
  if (__builtin_isnan(magnitude(*x))) return kFirst;
  return kFirst + max(0, is_plain<T>(n, incx) ? set.typed<T>().iamax(n, x)
                                              : Level1<T>::iamax(set, n, {x, incx}));
}

template <class T>
Real<T> cabs1(const KernelSet& /*set*/, T z) {
  return magnitude(z);
}

// A function as a subroutine, whose last argument takes the result.
template <auto& kFunction, class Result, class = std::remove_reference_t<decltype(kFunction)>>
struct Subroutine;

template <auto& kFunction, class Result, class R, class... P>
struct Subroutine<kFunction, Result, R(const KernelSet&, P...)> {
  static void call(const KernelSet& set, P... arguments, Result* result) {
    *result = static_cast<Result>(kFunction(set, arguments...));
  }
};

}  // namespace

// netlib's CBLAS reaches each function through a subroutine, and its library exports those too.
#define KERF_WITH_SUBROUTINE(name, function, Result, ...) \
  KERF_FORTRAN(name, function, __VA_ARGS__)               \
  KERF_FORTRAN(name##sub, (Subroutine<KERF_RESCAN_1 function, Result>::call), __VA_ARGS__, result)
#define KERF_FUNCTION(name, function, Result, ...) \
  KERF_CBLAS(name, function, __VA_ARGS__)          \
  KERF_WITH_SUBROUTINE(name, function, Result, __VA_ARGS__)

#define KERF_OF_ANY_TYPE(letter, T)                                         \
  KERF_ROUTINE(letter##axpy, (axpy<T>), n, alpha, x, incx, y, incy)         \
  KERF_ROUTINE(letter##axpby, (axpby<T>), n, alpha, x, incx, beta, y, incy) \
  KERF_ROUTINE(letter##scal, (scal<T>), n, alpha, x, incx)                  \
  KERF_ROUTINE(letter##copy, (copy<T>), n, x, incx, y, incy)                \
  KERF_ROUTINE(letter##swap, (swap<T>), n, x, incx, y, incy)                \
  KERF_ROUTINE(letter##rotg, (rotg<T>), a, b, c, s)                         \
  KERF_CBLAS(i##letter##amax, (amax<T, 0>), n, x, incx)                     \
  KERF_WITH_SUBROUTINE(i##letter##amax, (amax<T, 1>), Int, n, x, incx)
KERF_ALL_TYPES(KERF_OF_ANY_TYPE)

#define KERF_OF_REAL_TYPE(letter, T)                                \
  KERF_FUNCTION(letter##dot, (dot<T>), T, n, x, incx, y, incy)      \
  KERF_FUNCTION(letter##asum, (asum<T>), T, n, x, incx)             \
  KERF_FUNCTION(letter##nrm2, (nrm2<T>), T, n, x, incx)             \
  KERF_ROUTINE(letter##rot, (rot<T>), n, x, incx, y, incy, c, s)    \
  KERF_ROUTINE(letter##rotm, (rotm<T>), n, x, incx, y, incy, param) \
  KERF_ROUTINE(letter##rotmg, (rotmg<T>), d1, d2, x1, y1, param)
KERF_REAL_TYPES(KERF_OF_REAL_TYPE)

#define KERF_COMPLEX_DOT(name, T, conjugated)                                                    \
  KERF_CBLAS(name##_sub, (Subroutine<dot<T, conjugated>, T>::call), n, x, incx, y, incy, result) \
  KERF_WITH_SUBROUTINE(name, (dot<T, conjugated>), T, n, x, incx, y, incy)
#define KERF_OF_COMPLEX_TYPE(letter, real_letter, T)                            \
  KERF_COMPLEX_DOT(letter##dotu, T, false)                                      \
  KERF_COMPLEX_DOT(letter##dotc, T, true)                                       \
  KERF_FUNCTION(real_letter##letter##asum, (asum<T>), Real<T>, n, x, incx)      \
  KERF_FUNCTION(real_letter##letter##nrm2, (nrm2<T>), Real<T>, n, x, incx)      \
  KERF_FUNCTION(real_letter##cabs1, (cabs1<T>), Real<T>, z)                     \
  KERF_ROUTINE(letter##real_letter##scal, (scal_by_real<T>), n, alpha, x, incx) \
  KERF_ROUTINE(letter##real_letter##rot, (rot<T>), n, x, incx, y, incy, c, s)
KERF_OF_COMPLEX_TYPE(c, s, Complex<float>)
KERF_OF_COMPLEX_TYPE(z, d, Complex<double>)

KERF_FUNCTION(dsdot, (dsdot), double, n, x, incx, y, incy)
KERF_FUNCTION(sdsdot, (sdsdot), float, n, alpha, x, incx, y, incy)

}  // namespace kerf
