// The roots of the secular equation, one in each lane.
//
// Let y be the distance from the nearer pole, whose weight is w, and let g(y) be the rest of the
// equation, with the sign that makes it increase. A step solves
//
//   w / x = g + g' (x - y) / (1 - h (x - y)),   where h = g'' / (2 g').
//
// The right side has one pole, and matches g to its second derivative. So the steps converge
// cubically, however unequal the weights are. A bracket, which is halved if they fail, ends the rest.
#pragma once

#include "kernel/generic/spectral/poles.h"

namespace kerf::KERF_SET {

// Terms of the equation: their sum, its first derivative, half its second, and the sum of their sizes.
struct Terms {
  Doubles value{}, slope{}, curve{}, size{};

  KERF_INLINE void add(Doubles weight, Doubles distance) {
    const Doubles inverse = 1 / distance, term = weight * inverse, derivative = term * inverse;
    value += term;
    size += absolute(term);
    slope += derivative;
    curve = multiply_add(derivative, inverse, curve);
  }
};

// All but the two poles around each root. The far ones, whose terms are small, are added first.
inline Terms outer_terms(const SecularEquation& equation, const Points& at, Index first) {
  const Range near = poles_near(equation, first);
  const Doubles own = clamped_indices(first, equation.count);
  Terms terms;
  const auto distance = [&](Index j) { return at.distance_to(each(equation.poles[j])); };
  for (Index j = 0; j < near.begin; ++j) terms.add(each(equation.weights[j]), distance(j));
  const Doubles below = terms.value;
  terms.value = Doubles{};
  for (Index j = equation.count - 1; j >= near.end; --j)
    terms.add(each(equation.weights[j]), distance(j));
  for (Index j = near.begin; j < near.end; ++j) {
    const Choice is_around = absolute(static_cast<double>(j) - 0.5 - own) < 1;
    terms.add(is_around ? Doubles{} : each(equation.weights[j]), distance(j));
  }
  terms.value += below;
  return terms;
}

// The step's x, or -1 if it has none.
KERF_INLINE Doubles root_of_model(Doubles w, Doubles y, const Terms& g) {
  const Doubles h = g.curve / greater(g.slope, each(0x1p-900));
  const Doubles u = greater(multiply_add(h, y, each(1)), each(0x1p-53));
  // a x² + b x = c
  const Doubles a = g.slope - g.value * h, b = g.value * u + w * h - g.slope * y, c = w * u;
  const Doubles discriminant = multiply_add(b, b, 4 * a * c);
  const Doubles root = square_roots(absolute(discriminant));
  const Doubles top = b > 0 ? 2 * c : root - b, bottom = b > 0 ? b + root : 2 * a;
  const Choice exists = (discriminant >= 0) & (bottom > 0);
  return (exists ? top : each(-1)) / (exists ? bottom : each(1));
}

inline void find_vector_of_roots(const SecularEquation& equation, Index first) {
  constexpr int kTrustedSteps = 8, kMostSteps = 150;
  const Index count = equation.count;
  const auto poles = [&](Index shift) { return clamped_run(equation.poles, first + shift, count); };
  const auto between = [&](Doubles from, Doubles to) {
    return Points(equation, from, Doubles{}).distance_to(to);
  };
  // The last root is within the total weight of its pole. A pole of no weight stands beyond it.
  const Doubles own = clamped_indices(first, count), left = poles(0), right = poles(1);
  const Choice is_last = own == static_cast<double>(count - 1);
  const Doubles gap = is_last ? each(2.001 * equation.total_weight) : between(left, right);
  const Doubles left_weight = clamped_run(equation.weights, first, count);
  const Doubles right_weight =
      is_last ? Doubles{} : clamped_run(equation.weights, first + 1, count);

  // The sign in the middle tells which pole is nearer.
  Doubles y = gap / 2;
  Terms outer = outer_terms(equation, {equation, left, y}, first);
  const Choice is_right = (1 + outer.value) * y + (right_weight - left_weight) < 0;
  const Doubles sign = is_right ? each(-1) : each(1), origin = is_right ? right : left;
  const Doubles w = is_right ? right_weight : left_weight;
  const Doubles far_weight = is_right ? left_weight : right_weight;
  const Doubles behind = is_right ? between(right, poles(2)) : between(poles(-1), left);
  // After a step of this share of the way to any other pole, the model's error is under rounding.
  const double reach = equation.epsilon < 1e-10 ? 3e-6 : 2e-3;

  Doubles low{}, high = y;
  Choice is_done{};
  for (int step = 0; step < kMostSteps; ++step) {
    Terms g{sign * (1 + outer.value), outer.slope, sign * outer.curve, 1 + outer.size};
    g.add(far_weight, gap - y);
    const Doubles pull = w / y, excess = g.value - pull;
    if (step == 0) low = w / (2 * greater(g.value, pull));
    low = excess < 0 ? y : low;
    high = excess < 0 ? high : y;

    const Doubles x = root_of_model(w, y, g);
    const Choice is_close =
        (x > 0) & (absolute(x - y) <= reach * lesser(gap - y, behind > 0 ? y + behind : gap));
    const Choice is_settled = (absolute(excess) <= equation.epsilon / 2 * (g.size + pull)) |
                              (high - low <= 0x1p-51 * high);
    Doubles next = x;
    const Choice is_inside = (x > low) & (x < high);
    const bool must_halve = step >= kTrustedSteps && step % 2 == 0;
    if (must_halve || !is_everywhere(is_inside | is_done)) {
      const Doubles middle = square_roots(low * high);
      next = must_halve ? middle : (is_inside ? x : middle);
    }
    y = is_done ? y : (is_close ? x : (is_settled ? y : next));
    is_done |= is_close | is_settled;
    if (is_everywhere(is_done)) break;
    outer = outer_terms(equation, {equation, origin, sign * y}, first);
  }
  store(equation.origins + first, origin);
  store(equation.offsets + first, sign * y);
}

inline void find_roots(const SecularEquation& equation, Range roots) {
  for (Index first = roots.begin; first < roots.end; first += kAtOnce)
    find_vector_of_roots(equation, first);
}

}  // namespace kerf::KERF_SET
