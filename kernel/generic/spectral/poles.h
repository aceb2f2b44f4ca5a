// What the kernels of the secular equation share: a vector of points, and their walk over the poles.
#pragma once

#include "kernel/generic/simd/elements.h"
#include "kernel/spectral_kernels.h"

namespace kerf::KERF_SET {

using Doubles = Simd<double>;
using Choice = Mask<Doubles>;
constexpr Index kAtOnce = kLanes<double>;
static_assert(kWidestLanes % kAtOnce == 0);

KERF_INLINE Doubles each(double x) { return broadcast<Doubles>(x); }
KERF_INLINE Doubles lesser(Doubles x, Doubles y) { return x < y ? x : y; }
KERF_INLINE Doubles greater(Doubles x, Doubles y) { return x > y ? x : y; }
KERF_INLINE bool is_everywhere(Choice chosen) {
  return equal_lanes(chosen ? each(1) : each(0), each(1)) == (1U << kAtOnce) - 1;
}

// Elements from the `first` on. Beyond either end of the array, its end stands in.
inline Doubles clamped_run(const double* array, Index first, Index count) {
  if (first >= 0 && first + kAtOnce <= count) return load<Doubles>(array + first);
  Doubles run{};
  KERF_UNROLL
  for (int lane = 0; lane < kAtOnce; ++lane)
    run[lane] = array[max(0, min(first + lane, count - 1))];
  return run;
}

// The indices of those elements.
KERF_INLINE Doubles clamped_indices(Index first, Index count) {
  Doubles lanes{};
  KERF_UNROLL
  for (int lane = 0; lane < kAtOnce; ++lane) lanes[lane] = lane;
  return lesser(lanes + static_cast<double>(first), each(static_cast<double>(count - 1)));
}

// p(origin) + offset, in each lane.
class Points {
 public:
  KERF_INLINE Points(const SecularEquation& equation, Doubles origin, Doubles offset)
      : origin_(origin),
        offset_(offset),
        slope_(each(equation.is_squared ? 1 : 0)),
        cofactor_(equation.is_squared ? origin : each(1)) {}

  // p(pole) less the points. A difference of squares is factored, and so loses no digits.
  KERF_INLINE Doubles distance_to(Doubles pole) const {
    return multiply_add(pole - origin_, multiply_add(slope_, pole, cofactor_), -offset_);
  }

 private:
  Doubles origin_, offset_, slope_, cofactor_;
};

KERF_INLINE Points roots_from(const SecularEquation& equation, Index first) {
  return {equation, load<Doubles>(equation.origins + first),
          load<Doubles>(equation.offsets + first)};
}

// The poles that lie among or beside a vector of roots.
KERF_INLINE Range poles_near(const SecularEquation& equation, Index first) {
  return {first, min(first + kAtOnce + 1, equation.count)};
}

}  // namespace kerf::KERF_SET
