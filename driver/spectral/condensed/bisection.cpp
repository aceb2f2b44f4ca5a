#include "driver/spectral/condensed/bisection.h"

#include "driver/spectral/ranges.h"

namespace kerf {
namespace {

constexpr Index kMostPoints = 4 * kWidestLanes;
// No eigenvalue of a matrix whose elements are under 2 is so large.
constexpr double kBeyondAll = 8;

// Doubles as whole numbers in the same order. Halving those finds the exponent first, and then every
// digit, in 64 steps at most.
using Key = std::uint64_t;
constexpr Key kSign = Key{1} << 63;
// A guess that is further off has no digit right.
constexpr Key kLongestReach = Key{1} << 52;

Key key_of(double x) {
  const auto bits = __builtin_bit_cast(Key, x);
  return (bits & kSign) != 0 ? ~bits : bits | kSign;
}

double number_of(Key key) {
  return __builtin_bit_cast(double, (key & kSign) != 0 ? key ^ kSign : ~key);
}

}  // namespace

// The value is above the one, and no greater than the other.
struct Bisection::Bracket {
  Key low, high;
  Key guess;
};

template <class R>
Bisection Bisection::of_tridiagonal(const Context& context, const Condensed<R>& t, Room& room) {
  const double unit = power_of_two_under<double>(t.largest(), kLeastNormal<double>);
  double* const diagonal = room.take<double>(2 * t.order);
  double* const beside = diagonal + t.order;
  for (Index i = 0; i < t.order; ++i) {
    diagonal[i] = t.d[i] * (1 / unit);
    beside[i] = i == 0 ? 0 : t.e[i - 1] * (1 / unit);
  }
  return {context, {t.order, {diagonal, 1}, beside}, unit};
}

template <class R>
Bisection Bisection::of_bidiagonal(const Context& context, const Condensed<R>& b, Room& room) {
  const double unit = power_of_two_under<double>(b.largest(), kLeastNormal<double>);
  double* const beside = room.take<double>(2 * b.order);
  for (Index i = 0; i < b.order; ++i) {
    beside[2 * i] = i == 0 ? 0 : b.e[i - 1] * (1 / unit);
    beside[2 * i + 1] = b.d[i] * (1 / unit);
  }
  return {context, {2 * b.order, {beside, 0}, beside}, unit};
}

double Bisection::scaled(double x) const {
  return std::clamp(x, -kBeyondAll * unit_, kBeyondAll * unit_) * (1 / unit_);
}

Index Bisection::count_up_to(double x) const {
  double points[kMostPoints], counts[kMostPoints];
  std::fill_n(points, kMostPoints, scaled(x));
  kernels_.count_eigenvalues(matrix_, points, counts);
  return static_cast<Index>(counts[0]);
}

// The kernel counts at several points in the time of one, so a few brackets are each cut into many.
// Most guesses are far better than their brackets, so cuts stay within a reach of them, which grows.
void Bisection::narrow(Index first_rank, std::span<Bracket> brackets, Key width, Key reach) const {
  const Index cuts = kernels_.sturm_points / std::ssize(brackets);
  const auto is_wide = [=](Bracket one) { return one.high - one.low > width; };
  double points[kMostPoints] = {}, counts[kMostPoints];
  for (; std::ranges::any_of(brackets, is_wide); reach = std::min(reach << 8, kLongestReach)) {
    double* point = points;
    for (const Bracket& one : brackets) {
      const Key step = std::max<Key>((one.high - one.low) / (cuts + 1), 1);
      for (Index cut = 1; cut <= cuts; ++cut) {
        Key key = one.low + cut * step;
        if (reach != kLongestReach) key = std::clamp(key, one.guess - reach, one.guess + reach);
        *point++ = number_of(std::clamp(key, one.low, one.high));
      }
    }
    kernels_.count_eigenvalues(matrix_, points, counts);
    for (Index i = 0; i < std::ssize(brackets); ++i) {
      if (!is_wide(brackets[i])) continue;
      Index at = i * cuts;
      for (; at < (i + 1) * cuts && counts[at] <= static_cast<double>(first_rank + i); ++at)
        brackets[i].low = key_of(points[at]);
      if (at < (i + 1) * cuts) brackets[i].high = key_of(points[at]);
    }
  }
}

template <class R>
void Bisection::refine(Index first_rank, Vector<R> values, double radius) const {
  constexpr Key kWidth = sizeof(R) == sizeof(double) ? 1 : 1 << 26;
  constexpr Index kCyclesOfARow = 200;  // For a vector's worth of values, in all their steps.
  const Index batch = kernels_.sturm_points;
  const auto refine_some = [&](Range some) {
    for (Index first = some.begin; first < some.end; first += batch) {
      const Vector<R> own = values.part({first, min(first + batch, some.end)});
      Bracket brackets[kMostPoints];
      for (Index i = 0; i < own.size; ++i)
        brackets[i] = {key_of(scaled(own[i] - radius)), key_of(scaled(own[i] + radius)),
                       key_of(scaled(own[i]))};
      narrow(first_rank + first, std::span(brackets, own.size), kWidth,
             std::isinf(radius) ? kLongestReach : 16 * kWidth);
      for (Index i = 0; i < own.size; ++i) {
        const double found = number_of(brackets[i].high);
        own[i] = magnitude(found) <= 4 * kLeastPivot ? 0 : static_cast<R>(found * unit_);
      }
    }
  };
  for_each_range({0, values.size}, batch,
                 kCyclesOfARow * matrix_.order * values.size / kWidestLanes, refine_some);
}

#define KERF_INSTANTIATE(R)                                                                 \
  template Bisection Bisection::of_tridiagonal(const Context&, const Condensed<R>&, Room&); \
  template Bisection Bisection::of_bidiagonal(const Context&, const Condensed<R>&, Room&);  \
  template void Bisection::refine(Index, Vector<R>, double) const;
KERF_INSTANTIATE(float)
KERF_INSTANTIATE(double)

}  // namespace kerf
