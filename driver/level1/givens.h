// Constructing plane rotations.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernel/scalar.h"

namespace kerf {

// a becomes r, and b the number from which c and s can be recovered.
template <class R>
void make_rotation(R& a, R& b, R& c, R& s) {
  if (b == 0) {
    c = 1;
    s = 0;
    b = 0;
  } else if (a == 0) {
    c = 0;
    s = 1;
    a = b;
    b = 1;
  } else {
    constexpr R kLeast = std::numeric_limits<R>::min();
    const bool a_is_larger = std::abs(a) > std::abs(b);
    const R larger = a_is_larger ? a : b, scale = std::clamp(std::abs(larger), kLeast, 1 / kLeast);
    const R r = std::copysign(
        scale * std::sqrt((a / scale) * (a / scale) + (b / scale) * (b / scale)), larger);
    c = a / r;
    s = b / r;
    a = r;
    b = a_is_larger ? s : c != 0 ? 1 / c : 1;
  }
}

// a becomes r, which keeps the direction of a.
template <class R>
void make_rotation(Complex<R>& a, Complex<R> b, R& c, Complex<R>& s) {
  if (b == Complex<R>(0)) {
    c = 1;
    s = 0;
    return;
  }
  const auto largest_part = [](Complex<R> z) { return std::max(std::abs(z.re), std::abs(z.im)); };
  const auto over = [](Complex<R> z, R divisor) {
    return Complex<R>(z.re / divisor, z.im / divisor);
  };
  const auto length = [](Complex<R> z) { return std::sqrt(z.re * z.re + z.im * z.im); };
  const R a_scale = largest_part(a), scale = std::max(a_scale, largest_part(b));
  const Complex<R> near_one = a_scale == 0 ? 1 : over(a, a_scale),
                   direction = over(near_one, length(near_one));
  const R a_length = length(near_one) * (a_scale / scale),
          norm = length({a_length, length(over(b, scale))});
  c = a_length / norm;
  s = direction * over(conjugate(over(b, scale)), norm);
  a = scale * (norm * direction);
}

// The modified rotation H that zeroes the second element of (sqrt(d1) x1, sqrt(d2) y1). `param`
// gets a flag, then those of h11, h21, h12 and h22 that the flag does not imply.
template <class R>
void make_modified_rotation(R& d1, R& d2, R& x1, R y1, R* param) {
  const R p1 = d1 * x1, p2 = d2 * y1, q1 = p1 * x1, q2 = p2 * y1;
  if (!(d1 < 0) && p2 == 0) {
    param[0] = -2;
    return;
  }
  R flag = -1, h11 = 0, h21 = 0, h12 = 0, h22 = 0;
  const bool first_leads = std::abs(q1) > std::abs(q2);
  const R u = d1 < 0 ? 0 : first_leads ? 1 + (p2 / p1) * (y1 / x1) : 1 + (p1 / p2) * (x1 / y1);
  if (d1 < 0 || (first_leads ? !(u > 0) : q2 < 0)) {
    d1 = d2 = x1 = 0;
  } else if (first_leads) {
    flag = 0;
    h11 = 1;
    h21 = -y1 / x1;
    h12 = p2 / p1;
    h22 = 1;
    d1 /= u;
    d2 /= u;
    x1 *= u;
  } else {
    flag = 1;
    h11 = p1 / p2;
    h21 = -1;
    h12 = 1;
    h22 = x1 / y1;
    std::swap(d1, d2);
    d1 /= u;
    d2 /= u;
    x1 = y1 * u;
  }
  // Brings a weight within a factor of 4096² of 1, and returns what its row of H must be scaled by.
  const auto rescale = [&flag](R& weight) {
    constexpr R kStep = 4096, kLimit = kStep * kStep;
    R factor = 1;
    for (; weight != 0 && std::abs(weight) <= 1 / kLimit; flag = -1) {
      weight *= kLimit;
      factor /= kStep;
    }
    for (; std::isfinite(weight) && std::abs(weight) >= kLimit; flag = -1) {
      weight /= kLimit;
      factor *= kStep;
    }
    return factor;
  };
  const R first = rescale(d1), second = rescale(d2);
  x1 *= first;
  param[0] = flag;
  if (flag != 0) {
    param[1] = h11 * first;
    param[4] = h22 * second;
  }
  if (flag != 1) {
    param[2] = h21 * second;
    param[3] = h12 * first;
  }
}

}  // namespace kerf
