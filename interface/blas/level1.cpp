// Level 1 reports no errors: a size below 1 means nothing to do, and so does an increment below 1
// in scal, asum, amax and amin.
#include "driver/level1/givens.h"
#include "driver/level1/vectors.h"
#include "interface/export.h"
#include "interface/storage.h"

namespace kerf::routines {
namespace {

template <class R>
KERF_PARAMETER(Cosine, Parameter<R>, c);
template <class R>
KERF_PARAMETER(Sine, Parameter<R>, s);
template <class R>
KERF_PARAMETER(Y1, Parameter<R>, y1);
template <class T>
KERF_PARAMETER(Z, Parameter<T>, z);

template <class T>
KERF_INLINE Outcome<> axpy(const Context& context, N n, Alpha<T> alpha, const T* x, IncX incx, T* y,
                           IncY incy) {
  kerf::axpy(context, alpha, vector_of(x, n, incx), vector_of(y, n, incy));
  return flops<T>(2, n);
}

template <class T>
Outcome<> axpby(const Context& context, N n, Alpha<T> alpha, const T* x, IncX incx, Beta<T> beta,
                T* y, IncY incy) {
  kerf::axpby(context, alpha, vector_of(x, n, incx), beta, vector_of(y, n, incy));
  return flops<T>(3, n);
}

template <class T>
KERF_INLINE Outcome<> scal(const Context& context, N n, Alpha<T> alpha, T* x, IncX incx) {
  if (incx > 0) kerf::scal<T>(context, alpha, {x, n, incx});
  return flops<T>(n);
}

template <class T>
KERF_INLINE Outcome<> scal_by_real(const Context& context, N n, Alpha<Real<T>> alpha, T* x,
                                   IncX incx) {
  if (incx == 1) kerf::scal(context, alpha, parts_of(Vector<T>{x, n}));
  if (incx > 1 && n > 0 && alpha != 1) context.strided<T>().scal_by_real(n, alpha, {x, incx});
  return flops<Real<T>>(2, n);
}

template <class T>
KERF_INLINE Outcome<> copy(const Context& context, N n, const T* x, IncX incx, T* y, IncY incy) {
  kerf::copy(context, vector_of(x, n, incx), vector_of(y, n, incy));
  return {};
}

template <class T>
KERF_INLINE Outcome<> swap(const Context& context, N n, T* x, IncX incx, T* y, IncY incy) {
  kerf::swap(context, vector_of(x, n, incx), vector_of(y, n, incy));
  return {};
}

template <class T>
KERF_INLINE Outcome<> rot(const Context& context, N n, T* x, IncX incx, T* y, IncY incy,
                          Cosine<Real<T>> c, Sine<Real<T>> s) {
  kerf::rot(context, vector_of(x, n, incx), vector_of(y, n, incy), {c, s, -s, c});
  return flops<Real<T>>(6, n, kParts<T>);
}

template <class R>
Outcome<> rotm(const Context& context, N n, R* x, IncX incx, R* y, IncY incy, const R* param) {
  if (n < 1 || param[0] == -2) return {};
  const bool has_diagonal = param[0] != 0, has_others = param[0] <= 0;
  kerf::rot(context, vector_of(x, n, incx), vector_of(y, n, incy),
            {has_diagonal ? param[1] : 1, has_others ? param[3] : 1, has_others ? param[2] : -1,
             has_diagonal ? param[4] : 1});
  return flops<R>(6, n);
}

template <class T>
Outcome<> rotg(const Context& /*context*/, T* a, T* b, Real<T>* c, T* s) {
  make_rotation(*a, *b, *c, *s);
  return {};
}

template <class R>
Outcome<> rotmg(const Context& /*context*/, R* d1, R* d2, R* x1, Y1<R> y1, R* param) {
  make_modified_rotation(*d1, *d2, *x1, y1.value, param);
  return {};
}

template <class T, bool kConjugate = false>
KERF_INLINE Outcome<T> dot(const Context& context, N n, const T* x, IncX incx, const T* y,
                           IncY incy) {
  return {kerf::dot(context, vector_of(x, n, incx), vector_of(y, n, incy), kConjugate),
          flops<T>(2, n)};
}

Outcome<double> dsdot(const Context& context, N n, const float* x, IncX incx, const float* y,
                      IncY incy) {
  return {dot_in_double(context, n, vector_of(x, n, incx).view(), vector_of(y, n, incy).view()),
          flops<float>(2, n)};
}

Outcome<float> sdsdot(const Context& context, N n, Alpha<float> alpha, const float* x, IncX incx,
                      const float* y, IncY incy) {
  const Outcome<double> sum = dsdot(context, n, x, incx, y, incy);
  return {static_cast<float>(alpha + sum.value), sum.done};
}

template <class T>
KERF_INLINE Outcome<Real<T>> asum(const Context& context, N n, const T* x, IncX incx) {
  return {incx > 0 ? kerf::asum<T>(context, {x, n, incx}) : 0, flops<Real<T>>(n, kParts<T>)};
}

template <class T>
KERF_INLINE Outcome<Real<T>> nrm2(const Context& context, N n, const T* x, IncX incx) {
  return {kerf::nrm2(context, vector_of(x, n, incx)), flops<Real<T>>(2, n, kParts<T>)};
}

// Indices count from kFirst.
template <class T, Index kFirst>
KERF_INLINE Outcome<Index> amax(const Context& context, N n, const T* x, IncX incx) {
  return {n > 0 && incx > 0 ? kFirst + iamax<T>(context, {x, n, incx}) : 0, {}};
}

template <class T, Index kFirst>
Outcome<Index> amin(const Context& context, N n, const T* x, IncX incx) {
  return {n > 0 && incx > 0 ? kFirst + search<T>(context, Extreme::kSmallest, {x, n, incx}) : 0,
          {}};
}

template <class T>
Outcome<Real<T>> cabs1(const Context& /*context*/, Z<T> z) {
  return {magnitude(z.value), {}};
}

// A function as a subroutine, whose last argument takes the result.
template <class Int, auto& kFunction, class = std::remove_reference_t<decltype(kFunction)>>
struct Subroutine;

template <class Int, auto& kFunction, class Value, class... P>
struct Subroutine<Int, kFunction, Outcome<Value>(const Context&, P...)> {
  using Result = std::conditional_t<std::is_same_v<Value, Index>, Int, Value>;

  KERF_INLINE static Outcome<> call(const Context& context, P... arguments, Result* result) {
    const Outcome<Value> outcome = kFunction(context, arguments...);
    *result = static_cast<Result>(outcome.value);
    return outcome.done;
  }
};

}  // namespace

// netlib's CBLAS reaches each function through a subroutine, and its library exports those too.
#define KERF_WITH_SUBROUTINE(name, ...) \
  KERF_FORTRAN(name, __VA_ARGS__)       \
  KERF_FORTRAN(name##sub, Subroutine<Int, __VA_ARGS__>::call)
#define KERF_FUNCTION(name, ...) \
  KERF_CBLAS(name, __VA_ARGS__)  \
  KERF_WITH_SUBROUTINE(name, __VA_ARGS__)

#define KERF_OF_ANY_TYPE(letter, T)         \
  KERF_ROUTINE(letter##axpy, axpy<T>)       \
  KERF_ROUTINE(letter##axpby, axpby<T>)     \
  KERF_ROUTINE(letter##scal, scal<T>)       \
  KERF_ROUTINE(letter##copy, copy<T>)       \
  KERF_ROUTINE(letter##swap, swap<T>)       \
  KERF_ROUTINE(letter##rotg, rotg<T>)       \
  KERF_CBLAS(i##letter##amin, amin<T, 0>)   \
  KERF_FORTRAN(i##letter##amin, amin<T, 1>) \
  KERF_CBLAS(i##letter##amax, amax<T, 0>)   \
  KERF_WITH_SUBROUTINE(i##letter##amax, amax<T, 1>)
KERF_ALL_TYPES(KERF_OF_ANY_TYPE)

#define KERF_OF_REAL_TYPE(letter, T)   \
  KERF_FUNCTION(letter##dot, dot<T>)   \
  KERF_FUNCTION(letter##asum, asum<T>) \
  KERF_FUNCTION(letter##nrm2, nrm2<T>) \
  KERF_ROUTINE(letter##rot, rot<T>)    \
  KERF_ROUTINE(letter##rotm, rotm<T>)  \
  KERF_ROUTINE(letter##rotmg, rotmg<T>)
KERF_REAL_TYPES(KERF_OF_REAL_TYPE)

#define KERF_COMPLEX_DOT(name, T, conjugated)                       \
  KERF_CBLAS(name##_sub, Subroutine<Int, dot<T, conjugated>>::call) \
  KERF_WITH_SUBROUTINE(name, dot<T, conjugated>)
#define KERF_OF_COMPLEX_TYPE(letter, real_letter, T)       \
  KERF_COMPLEX_DOT(letter##dotu, T, false)                 \
  KERF_COMPLEX_DOT(letter##dotc, T, true)                  \
  KERF_FUNCTION(real_letter##letter##asum, asum<T>)        \
  KERF_FUNCTION(real_letter##letter##nrm2, nrm2<T>)        \
  KERF_FUNCTION(real_letter##cabs1, cabs1<T>)              \
  KERF_ROUTINE(letter##real_letter##scal, scal_by_real<T>) \
  KERF_ROUTINE(letter##real_letter##rot, rot<T>)
KERF_OF_COMPLEX_TYPE(c, s, Complex<float>)
KERF_OF_COMPLEX_TYPE(z, d, Complex<double>)

KERF_FUNCTION(dsdot, dsdot)
KERF_FUNCTION(sdsdot, sdsdot)

}  // namespace kerf::routines
