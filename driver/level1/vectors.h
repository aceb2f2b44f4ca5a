// Level 1. Sizes may be 0 or less, which means nothing to do, and strides may be anything.
#pragma once

#include <cmath>
#include <limits>

#include "driver/matrix.h"
#include "kernel/context.h"

namespace kerf {

// Up to this length, a vector gains nothing from a second thread, and a sum is not cut into chunks.
constexpr Index kSmallVectorBytes = 128 << 10;

// Whether one call of a kernel does it all. The unsigned comparison also rules out a size below 1.
template <class T>
KERF_INLINE bool is_small(Vector<T> x, Index other_stride = 1) {
  return x.stride == 1 && other_stride == 1 &&
         static_cast<std::size_t>(x.size - 1) < kSmallVectorBytes / sizeof(T);
}

// The routines below, for the vectors that are not small. Here n is above 0.
template <class T>
struct LongOrStrided {
  using R = Real<T>;
  using Input = Strided<const T>;
  using Output = Strided<T>;

  static void axpy(const Context& context, Index n, T alpha, Input x, Output y);
  static void axpby(const Context& context, Index n, T alpha, Input x, T beta, Output y);
  static void scal(const Context& context, Index n, T alpha, Output x);
  static void scale_by_beta(const Context& context, Index n, T beta, Output y);
  static void copy(const Context& context, Index n, Input x, Output y);
  static void swap(const Context& context, Index n, Output x, Output y);
  static void rot(const Context& context, Index n, Output x, Output y, const Rotation<R>& rotation);

  static T dot(const Context& context, Index n, Input x, Input y, bool conjugate_x);
  static R asum(const Context& context, Index n, Input x);
  static R sum_of_squares(const Context& context, Index n, Input x);
  static R scaled_nrm2(Index n, Input x);
  static Index search(const Context& context, Extreme extreme, Index n, Input x);
};

// A contiguous vector as its real numbers.
template <class T>
KERF_INLINE auto parts_of(Vector<T> x) {
  return Vector<std::remove_pointer_t<decltype(parts_of(x.data))>>{parts_of(x.data),
                                                                   x.size * kParts<T>};
}

// y += alpha * x
template <class T>
KERF_INLINE void axpy(const Context& context, In<T> alpha, In<Vector<const T>> x, Vector<T> y) {
  if (alpha == T(0)) return;
  if (is_small(x, y.stride)) return context.vectors<T>().axpy(y.size, alpha, x.data, y.data);
  if (y.size > 0) LongOrStrided<T>::axpy(context, y.size, alpha, x.view(), y.view());
}

// y = alpha * x + beta * y. With alpha 0, x is not read; with beta 0, y is not.
template <class T>
KERF_INLINE void axpby(const Context& context, In<T> alpha, In<Vector<const T>> x, In<T> beta,
                       Vector<T> y) {
  if (y.size > 0) LongOrStrided<T>::axpby(context, y.size, alpha, x.view(), beta, y.view());
}

// x *= alpha. A NaN stays NaN even if alpha is 0.
template <class T>
KERF_INLINE void scal(const Context& context, In<T> alpha, Vector<T> x) {
  if (alpha == T(1)) return;
  if (is_small(x)) return context.vectors<T>().scal(x.size, alpha, x.data);
  if (x.size > 0) LongOrStrided<T>::scal(context, x.size, alpha, x.view());
}

// y *= beta, as levels 2 and 3 mean it: with beta 0, y is not read.
template <class T>
KERF_INLINE void scale_by_beta(const Context& context, In<T> beta, Vector<T> y) {
  if (beta != T(1) && y.size > 0) LongOrStrided<T>::scale_by_beta(context, y.size, beta, y.view());
}

template <class T>
KERF_INLINE void copy(const Context& context, In<Vector<const T>> x, Vector<T> y) {
  if (y.size == 1) y[0] = x[0];
  if (y.size <= 1) return;
  if ((x.stride != 1 || y.stride != 1) && y.size <= kSmallVectorBytes / kBytes<T>)
    return context.strided<T>().copy(y.size, x.view(), y.view());
  LongOrStrided<T>::copy(context, y.size, x.view(), y.view());
}

template <class T>
KERF_INLINE void swap(const Context& context, Vector<T> x, Vector<T> y) {
  if (is_small(x, y.stride))
    return context.vectors<T>().swap(x.size * kParts<T>, parts_of(x.data), parts_of(y.data));
  if (x.size > 0) LongOrStrided<T>::swap(context, x.size, x.view(), y.view());
}

template <class T>
KERF_INLINE void rot(const Context& context, Vector<T> x, Vector<T> y,
                     const Rotation<Real<T>>& rotation) {
  if (is_small(x, y.stride))
    return context.vectors<T>().rot(x.size * kParts<T>, parts_of(x.data), parts_of(y.data),
                                    rotation);
  if (x.size > 0) LongOrStrided<T>::rot(context, x.size, x.view(), y.view(), rotation);
}

template <class T>
KERF_INLINE T dot(const Context& context, Vector<const T> x, In<Vector<const T>> y,
                  bool conjugate_x) {
  if (is_small(x, y.stride)) return context.vectors<T>().dot(x.size, x.data, y.data, conjugate_x);
  return x.size > 0 ? LongOrStrided<T>::dot(context, x.size, x.view(), y.view(), conjugate_x) : 0;
}

double dot_in_double(const Context& context, Index n, Strided<const float> x,
                     Strided<const float> y);

template <class T>
KERF_INLINE Real<T> asum(const Context& context, Vector<const T> x) {
  if (is_small(x)) return context.vectors<T>().asum(x.size * kParts<T>, parts_of(x.data));
  return x.size > 0 ? LongOrStrided<T>::asum(context, x.size, x.view()) : 0;
}

// Within SquareLimits.
template <class T>
KERF_INLINE Real<T> sum_of_squares(const Context& context, Vector<const T> x) {
  if (is_small(x)) return context.vectors<T>().sum_of_squares(x.size * kParts<T>, parts_of(x.data));
  return x.size > 0 ? LongOrStrided<T>::sum_of_squares(context, x.size, x.view()) : 0;
}

// Whether such a sum over so many elements shows that the limits made no difference to it.
template <class R>
KERF_INLINE bool is_undistorted(R sum, Index count) {
  using Limits = SquareLimits<R>;
  constexpr R kNegligible =
      32 * Limits::kLeast * Limits::kLeast / std::numeric_limits<R>::epsilon();
  return sum > static_cast<R>(count) * kNegligible && sum < Limits::kMost * Limits::kMost;
}

template <class T>
KERF_INLINE Real<T> nrm2(const Context& context, Vector<const T> x) {
  if (x.size < 1) return 0;
  if (!kIsComplex<T> && x.size == 1) return magnitude(x[0]);
  const Real<T> sum = sum_of_squares(context, x);
  if (is_undistorted(sum, x.size)) [[likely]]
    return std::sqrt(sum);
  return LongOrStrided<T>::scaled_nrm2(x.size, x.view());
}

// The first element of the largest or smallest magnitude, from 0, in a vector that is not empty. As
// in the reference, a NaN wins only if it comes first.
template <class T>
KERF_INLINE Index search(const Context& context, Extreme extreme, Vector<const T> x) {
  if (__builtin_isnan(magnitude(x[0]))) return 0;
  return max(0, is_small(x) ? context.vectors<T>().search[int(extreme)](x.size, x.data)
                            : LongOrStrided<T>::search(context, extreme, x.size, x.view()));
}

template <class T>
KERF_INLINE Index iamax(const Context& context, Vector<const T> x) {
  return search(context, Extreme::kLargest, x);
}

}  // namespace kerf
