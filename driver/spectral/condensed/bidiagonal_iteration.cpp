// The QR iteration of Demmel and Kahan, "Accurate singular values of bidiagonal matrices". It does
// without a shift wherever one could cost the smallest value its digits. Its tolerances are the ones
// that LAPACK chooses, since the number of sweeps decides the signs of the vectors.
#include "driver/spectral/condensed/chain.h"

namespace kerf {
namespace {

// Of the triangle [f g; 0 h], where g is not 0.
template <class R>
struct Pair {
  Pair(R f, R g, R h)
      : sum(magnitude(f) + magnitude(h)),
        difference(magnitude(magnitude(f) - magnitude(h))),
        outer(hypotenuse(sum, g)),
        inner(hypotenuse(difference, g)),
        larger((outer + inner) / 2),
        smaller(std::max(magnitude(f), magnitude(h)) / larger *
                std::min(magnitude(f), magnitude(h))) {}

  R sum, difference, outer, inner, larger, smaller;
};

// transpose(left) * [f g; 0 h] * right. Its values have signs.
template <class R>
struct DiagonalPair {
  R larger, smaller;
  Givens<R> left, right;
};

template <class R>
[[gnu::noinline]] DiagonalPair<R> diagonalize(R f, R g, R h) {
  // Read backwards, the triangle is transposed.
  const bool grows = magnitude(f) < magnitude(h);
  if (grows) exchange(f, h);
  const Pair<R> pair(f, g, h);
  // The right rotation's tangent is (larger² - f²) / (f g), written without a difference.
  const R share = (g / (pair.outer + pair.sum) + g / (pair.inner + pair.difference)) / 2;
  const Givens<R> right = givens(f, share * (pair.larger + magnitude(f)));
  const Givens<R> left = givens(f * right.cosine + g * right.sine, h * right.sine);
  const R larger = std::copysign(pair.larger, left.length), smaller = f / larger * h;
  if (grows) return {larger, smaller, {right.sine, right.cosine}, {left.sine, left.cosine}};
  return {larger, smaller, left, right};
}

// A step of the recurrence that bounds the least singular value of each leading block.
template <class R>
KERF_INLINE R next_bound(R bound, R beside, R diagonal) {
  return magnitude(diagonal) * (bound / (bound + magnitude(beside)));
}

template <class R>
class Iteration {
 public:
  Iteration(const Condensed<R>& b, R epsilon, Basis<R>& left, Basis<R>& right)
      : b_(b),
        roundoff_(epsilon / 2),
        tolerance_(roundoff_ * (epsilon < R(1e-10) ? R(98.7) : R(10))),
        left_(left),
        right_(right) {}

  bool run() {
    const auto order = static_cast<R>(b_.order);
    R negligible = std::max(tolerance_ * least_singular_value(b_) / square_root(order),
                            6 * order * order * kLeastNormal<R>);
    // After so many steps, what is negligible beside the whole matrix is dropped too.
    const Index patient_steps = 6 * b_.order * b_.order;
    Index steps = 0;
    Range swept{0, 0};
    Direction direction = Direction::kForward;
    for (Range block{b_.order, b_.order}; block.end > 1;) {
      block.begin = block.end - 1;
      while (block.begin > 0 && magnitude(b_.e[block.begin - 1]) > negligible) --block.begin;
      if (block.begin > 0) b_.e[block.begin - 1] = 0;
      if (block.size() <= 2) {
        if (block.size() == 2) solve_pair(block);
        block.end = block.begin;
        continue;
      }
      // A new block converges at its smaller end.
      if (block.end <= swept.begin || block.begin >= swept.end) {
        const bool grows = magnitude(b_.d[block.begin]) < magnitude(b_.d[block.end - 1]);
        direction = grows ? Direction::kBackward : Direction::kForward;
      }
      if (!split_or_sweep({b_, block, direction}, b_.part(block).largest())) continue;
      swept = block;
      steps += block.size();
      if (steps > patient_steps) negligible = std::max(negligible, roundoff_ * b_.largest());
      if (steps > 10 * patient_steps) return false;
    }
    return true;
  }

 private:
  // Read backwards, the matrix is transposed.
  Basis<R>& left_of(const Chain<R>& chain) { return chain.step > 0 ? left_ : right_; }
  Basis<R>& right_of(const Chain<R>& chain) { return chain.step > 0 ? right_ : left_; }

  void solve_pair(Range block) {
    const Index top = block.begin;
    const DiagonalPair<R> pair = diagonalize(b_.d[top], b_.e[top], b_.d[top + 1]);
    b_.d[top] = pair.larger;
    b_.d[top + 1] = pair.smaller;
    b_.e[top] = 0;
    left_.rotate(top, top + 1, pair.left.cosine, pair.left.sine);
    right_.rotate(top, top + 1, pair.right.cosine, pair.right.sine);
  }

  // Drops an element that moves no value by more than the tolerance, or else sweeps and returns true.
  bool split_or_sweep(const Chain<R>& chain, R largest) {
    const Strided<R> d = chain.d, e = chain.e;
    const Index last = chain.size - 1;
    if (magnitude(e[last - 1]) <= tolerance_ * magnitude(d[last])) {
      e[last - 1] = 0;
      return false;
    }
    R bound = magnitude(d[0]), least = bound;
    for (Index i = 0; i < last; ++i) {
      if (magnitude(e[i]) <= tolerance_ * bound) {
        e[i] = 0;
        return false;
      }
      bound = next_bound(bound, e[i], d[i + 1]);
      least = std::min(least, bound);
    }
    const R harmless = std::max(roundoff_, tolerance_ / 100) * largest;
    const R shift = static_cast<R>(b_.order) * tolerance_ * least <= harmless
                        ? 0
                        : Pair<R>(d[last - 1], e[last - 1], d[last]).smaller;
    if (shift * shift <= roundoff_ * d[0] * d[0]) {
      sweep_without_shift(chain);
    } else {
      sweep(chain, shift, largest);
    }
    return true;
  }

  // Nothing is subtracted, so every element keeps its digits.
  void sweep_without_shift(const Chain<R>& chain) {
    const Strided<R> d = chain.d, e = chain.e;
    const Index last = chain.size - 1;
    Givens<R> right{1, 0, 0}, left{1, 0, 0};
    for (Index i = 0; i < last; ++i) {
      right = givens(d[i] * right.cosine, e[i]);
      if (i > 0) e[i - 1] = left.sine * right.length;
      left = givens(left.cosine * right.length, d[i + 1] * right.sine);
      d[i] = left.length;
      right_of(chain).rotate(chain.place(i), chain.place(i + 1), right.cosine, right.sine);
      left_of(chain).rotate(chain.place(i), chain.place(i + 1), left.cosine, left.sine);
    }
    const R corner = d[last] * right.cosine;
    d[last] = corner * left.cosine;
    e[last - 1] = corner * left.sine;
  }

  // Golub and Kahan's. Each rotation takes (lead, bulge) to an axis.
  void sweep(const Chain<R>& chain, R shift, R largest) {
    const Strided<R> d = chain.d, e = chain.e;
    const Index last = chain.size - 1;
    const R first = magnitude(d[0]);
    R lead = (first - shift) * std::copysign((first + shift) / largest, d[0]);
    R bulge = e[0] * (first / largest), diagonal = d[0], beside = e[0];
    for (Index i = 0; i < last; ++i) {
      const Givens<R> right = givens(lead, bulge);
      if (i > 0) e[i - 1] = right.length;
      const R above = right.cosine * beside - right.sine * diagonal,
              below = right.cosine * d[i + 1];
      const Givens<R> left =
          givens(right.cosine * diagonal + right.sine * beside, right.sine * d[i + 1]);
      d[i] = left.length;
      lead = left.cosine * above + left.sine * below;
      diagonal = left.cosine * below - left.sine * above;
      const R next = i + 1 < last ? e[i + 1] : 0;
      bulge = left.sine * next;
      beside = left.cosine * next;
      right_of(chain).rotate(chain.place(i), chain.place(i + 1), right.cosine, right.sine);
      left_of(chain).rotate(chain.place(i), chain.place(i + 1), left.cosine, left.sine);
    }
    d[last] = diagonal;
    e[last - 1] = lead;
  }

  const Condensed<R> b_;
  const R roundoff_, tolerance_;
  Basis<R>&left_, &right_;
};

template <class R>
void make_upper(const Condensed<R>& b, Basis<R>& left) {
  for (Index i = 0; i + 1 < b.order; ++i) {
    const Givens<R> turn = givens(b.d[i], b.e[i]);
    b.d[i] = turn.length;
    b.e[i] = turn.sine * b.d[i + 1];
    b.d[i + 1] *= turn.cosine;
    left.rotate(i, i + 1, turn.cosine, turn.sine);
  }
}

}  // namespace

template <class R>
R least_singular_value(const Condensed<R>& b) {
  R bound = magnitude(b.d[0]), least = bound;
  for (Index i = 1; i < b.order && bound != 0; ++i) {
    bound = next_bound(bound, b.e[i - 1], b.d[i]);
    least = std::min(least, bound);
  }
  return least;
}

template <class R>
bool iterate_bidiagonal(const Condensed<R>& b, Uplo uplo, R epsilon, Basis<R>& left,
                        Basis<R>& right) {
  const R factor = factor_for_squares(b);
  b.scale(factor);
  if (uplo == Uplo::kLower) make_upper(b, left);
  if (!Iteration<R>(b, epsilon, left, right).run()) return false;
  left.catch_up();
  right.catch_up();
  for (Index i = 0; i < b.order; ++i) {
    if (b.d[i] < 0) right.negate(i);
    b.d[i] = magnitude(b.d[i]) * (1 / factor);
  }
  sort_along(Chain<R>(b, {0, b.order}, Direction::kBackward), [&](Index x, Index y) {
    left.exchange(x, y);
    right.exchange(x, y);
  });
  return true;
}

template <class R>
bool decompose_order_2(const Matrix<R>& a, R* values, const Matrix<R>& u, const Matrix<R>& vt) {
  constexpr R kMost = 0x1p30, kClearly = 256 * kEpsilon<R>;
  const R a11 = a(0, 0), a21 = a(1, 0), a12 = a(0, 1), a22 = a(1, 1);
  for (const R element : {a11, a21, a12, a22})
    if (!std::isless(magnitude(element), kMost)) return false;
  if (magnitude(a21) < 1 / kMost) return false;
  // The reflector [c s; s -c] makes it a triangle.
  const R f = -std::copysign(square_root(a11 * a11 + a21 * a21), a11), c = a11 / f, s = a21 / f;
  const R g = c * a12 + s * a22, h = s * a12 - c * a22;
  const R rounding = kClearly * (magnitude(f) + magnitude(h));
  if (magnitude(g) <= rounding || magnitude(magnitude(f) - magnitude(h)) <= rounding) return false;
  const auto [larger, smaller, left, right] = diagonalize(f, g, h);
  values[0] = magnitude(larger);
  values[1] = magnitude(smaller);
  if (!u.empty()) {
    u(0, 0) = c * left.cosine + s * left.sine;
    u(1, 0) = u(0, 1) = s * left.cosine - c * left.sine;
    u(1, 1) = -u(0, 0);
  }
  if (!vt.empty()) {
    const R first = larger < 0 ? -1 : 1, second = smaller < 0 ? -1 : 1;
    vt(0, 0) = first * right.cosine;
    vt(0, 1) = first * right.sine;
    vt(1, 0) = -second * right.sine;
    vt(1, 1) = second * right.cosine;
  }
  return true;
}

#define KERF_INSTANTIATE(R)                                                                  \
  template bool decompose_order_2(const Matrix<R>&, R*, const Matrix<R>&, const Matrix<R>&); \
  template R least_singular_value(const Condensed<R>&);                                      \
  template bool iterate_bidiagonal(const Condensed<R>&, Uplo, R, Basis<R>&, Basis<R>&);
KERF_INSTANTIATE(float)
KERF_INSTANTIATE(double)

}  // namespace kerf
