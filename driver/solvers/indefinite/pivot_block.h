// Dividing by a block of D.
#pragma once

#include "driver/solvers/indefinite/indefinite.h"

namespace kerf {

// Multiplies by factor / divisor, in one step unless that quotient would be out of range.
template <class T>
class Quotient {
 public:
  Quotient() = default;
  KERF_INLINE Quotient(T factor, T divisor) : factor_(factor), divisor_(divisor) {
    if (!has_safe_inverse(divisor)) [[unlikely]]
      return;
    factor_ = kIsComplex<T> ? factor * inverse_of(divisor) : factor / divisor;
    divisor_ = 0;
  }

  KERF_INLINE bool is_one_factor() const { return divisor_ == T(0); }
  KERF_INLINE T factor() const { return factor_; }
  KERF_INLINE T operator()(T x) const { return is_one_factor() ? factor_ * x : in_two_steps(x); }

 private:
  [[gnu::noinline, gnu::cold]] T in_two_steps(T x) const { return factor_ * (x / divisor_); }

  T factor_;
  T divisor_;  // 0 once it is in the factor.
};

// A block of order 2 is [a m; b c], where m mirrors b. The pivoting makes b * m the greater term of its
// determinant, so all is scaled by those two, and nothing is squared:
//
//   (x, y) * inverse(block) = (t / m * (c / b * x - y), t / b * (a / m * y - x))
//   t = 1 / (c / b * a / m - 1)
template <class T>
struct PivotBlock {
  Index size;
  Quotient<T> scales[2];
  T ratios[2];

  // A zero stands for a column of zeros, which stays so.
  static PivotBlock of(T a) { return {1, {{1, a == T(0) ? 1 : a}}}; }
  [[gnu::noinline]] static PivotBlock of(T a, T b, T m, T c) {
    const T first = c / b, second = a / m, t = inverse_of(first * second - T(1));
    return {2, {{t, m}, {t, b}}, {first, second}};
  }

  // (x, y) = (x, y) * inverse(block). With order 1, y is not touched.
  KERF_INLINE void divide(T& x, T& y) const {
    if (size == 1) {
      x = scales[0](x);
      return;
    }
    const T first = ratios[0] * x - y, second = ratios[1] * y - x;
    x = scales[0](first);
    y = scales[1](second);
  }
};

// The block of this step, with `below` under its diagonal.
template <class T, class Element = std::remove_const_t<T>>
KERF_INLINE PivotBlock<Element> block_of(const Indefinite<T>& a, const Step& step,
                                         In<Element> below) {
  const Element first = a.on_diagonal(a(step.first, step.first));
  if (step.size == 1) return PivotBlock<Element>::of(first);
  return PivotBlock<Element>::of(first, below, a.mirror(below),
                                 a.on_diagonal(a(step.last(), step.last())));
}

}  // namespace kerf
