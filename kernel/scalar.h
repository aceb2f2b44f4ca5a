// Real and complex scalars, with the same operations on both. Complex arithmetic is spelled out, as
// in Fortran: std::complex would call out of line to tell one NaN from another.
#pragma once

#include <limits>
#include <type_traits>

#include "kernel/index.h"

namespace kerf {

// Laid out, and returned, like the complex types of C and Fortran.
template <class R>
struct Complex {
  R re, im;

  Complex() = default;
  KERF_INLINE constexpr Complex(R real, R imaginary = 0) : re(real), im(imaginary) {}

  // clang-format off
  KERF_INLINE friend constexpr bool operator==(Complex x, Complex y) { return x.re == y.re && x.im == y.im; }
  KERF_INLINE friend constexpr Complex operator-(Complex x) { return {-x.re, -x.im}; }
  KERF_INLINE friend constexpr Complex operator+(Complex x, Complex y) { return {x.re + y.re, x.im + y.im}; }
  KERF_INLINE friend constexpr Complex operator-(Complex x, Complex y) { return {x.re - y.re, x.im - y.im}; }
  KERF_INLINE friend constexpr Complex operator*(R x, Complex y) { return {x * y.re, x * y.im}; }
  // clang-format on
  KERF_INLINE friend constexpr Complex operator*(Complex x, Complex y) {
    return {x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re};
  }

  // The larger of |re| and |im|, which unlike their sum cannot overflow.
  KERF_INLINE constexpr R larger_part() const {
    const R x = re < 0 ? -re : re, y = im < 0 ? -im : im;
    return x < y ? y : x;
  }

  // Smith's method, which never squares the divisor. Its sums can still reach twice a part, and
  // lose digits among the subnormals, so numbers at either end of the range are first scaled.
  KERF_INLINE friend constexpr Complex operator/(Complex x, Complex y) {
    constexpr R kHuge = std::numeric_limits<R>::max() / 2,
                kEpsilon = std::numeric_limits<R>::epsilon();
    constexpr R kTiny = std::numeric_limits<R>::min() / kEpsilon, kUp = 1 / (kEpsilon * kEpsilon);
    if ((y.re < 0 ? -y.re : y.re) < (y.im < 0 ? -y.im : y.im)) {
      x = {x.im, -x.re};
      y = {y.im, -y.re};
    }
    const R top = x.larger_part(), bottom = y.re < 0 ? -y.re : y.re;
    if (top > kHuge || bottom > kHuge || bottom < kTiny) [[unlikely]] {
      const R factor = bottom < kTiny ? (top < 1 ? kUp : 1) : R(0.5);
      x = factor * x;
      y = factor * y;
    }
    const R ratio = y.im / y.re, size = y.re + y.im * ratio;
    return {(x.re + x.im * ratio) / size, (x.im - x.re * ratio) / size};
  }
};

template <class T>
inline constexpr bool kIsComplex = false;
template <class R>
inline constexpr bool kIsComplex<Complex<R>> = true;
template <class R>
inline constexpr bool kIsComplex<const Complex<R>> = true;

// Real numbers in an element.
template <class T>
constexpr int kParts = kIsComplex<T> ? 2 : 1;

// clang-format off
template <class R> KERF_INLINE constexpr R real(R x) { return x; }
template <class R> KERF_INLINE constexpr R real(Complex<R> x) { return x.re; }
template <class R> KERF_INLINE constexpr R imaginary(R /*x*/) { return 0; }
template <class R> KERF_INLINE constexpr R imaginary(Complex<R> x) { return x.im; }
template <class R> KERF_INLINE constexpr R conjugate(R x, bool /*wanted*/ = true) { return x; }
template <class R> KERF_INLINE constexpr Complex<R> conjugate(Complex<R> x, bool wanted = true) { return {x.re, wanted ? -x.im : x.im}; }

// The BLAS's cheap measure of size: |re| + |im|.
KERF_INLINE float magnitude(float x) { return __builtin_fabsf(x); }
KERF_INLINE double magnitude(double x) { return __builtin_fabs(x); }
template <class R> KERF_INLINE R magnitude(Complex<R> x) { return magnitude(x.re) + magnitude(x.im); }

KERF_INLINE float square_root(float x) { return __builtin_sqrtf(x); }
KERF_INLINE double square_root(double x) { return __builtin_sqrt(x); }
// clang-format on

template <class T>
using Real = decltype(real(std::remove_const_t<T>()));

// alpha * x, where a real alpha does not mix the parts of x, and so makes no NaN of an Inf.
template <class T>
KERF_INLINE constexpr T scaled(T alpha, T x) {
  return imaginary(alpha) == 0 ? real(alpha) * x : alpha * x;
}

// Whether multiplying by the inverse of x is as good as dividing by x.
template <class T>
KERF_INLINE bool has_safe_inverse(T x) {
  constexpr Real<T> kLeast = 4 * std::numeric_limits<Real<T>>::min();
  const Real<T> size = kIsComplex<T> ? Complex<Real<T>>(x).larger_part() : magnitude(real(x));
  return !(size < kLeast || size > 1 / kLeast);
}

// Static, so that each kernel set has its own (index.h).
template <class T>
[[gnu::noinline, gnu::cold]] static T inverse_of_extreme(T x) {
  return T(1) / x;
}

// 1 / x. A complex number whose square is in range takes one division, where the operator has
// three.
template <class T>
KERF_INLINE T inverse_of(T x) {
  if constexpr (kIsComplex<T>) {
    constexpr Real<T> kMost = sizeof(Real<T>) == sizeof(float) ? 0x1p40 : 0x1p400;
    if (const Real<T> size = x.larger_part(); !(size < kMost && size > 1 / kMost)) [[unlikely]]
      return inverse_of_extreme(x);
    return x.im == 0 ? T(1 / x.re) : (1 / (x.re * x.re + x.im * x.im)) * conjugate(x);
  } else {
    return 1 / x;
  }
}

// std::swap could be left out of line, which a kernel set must not do (index.h).
template <class T>
KERF_INLINE void exchange(T& x, T& y) {
  const T kept = x;
  x = y;
  y = kept;
}

// The same memory, as real numbers.
template <class T>
KERF_INLINE auto* parts_of(T* elements) {
  return reinterpret_cast<std::conditional_t<std::is_const_v<T>, const Real<T>, Real<T>>*>(
      elements);
}

#define KERF_FOR_EACH_TYPE(apply) \
  apply(float) apply(double) apply(Complex<float>) apply(Complex<double>)

}  // namespace kerf
