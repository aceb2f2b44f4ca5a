// Eigenvectors of a tridiagonal matrix, by solving with T - value * I, which is nearly singular.
#include "driver/blas.h"
#include "driver/spectral/condensed/bisection.h"

namespace kerf {
namespace {

// P * (T - shift * I) = L * U, with T scaled to a norm near 1.
template <class R>
class ShiftedFactors {
 public:
  ShiftedFactors(const Condensed<R>& t, R factor, R shift, R least_pivot, Room room)
      : order_(t.order),
        inverses_(room.take<R>(order_)),
        above_{room.take<R>(order_), room.take<R>(order_)},
        multipliers_(room.take<R>(order_)),
        exchanged_(room.take<bool>(order_)) {
    const auto beside = [&](Index i) { return i + 1 < order_ ? factor * t.e[i] : 0; };
    R row[3] = {factor * t.d[0] - shift, beside(0), 0};
    for (Index i = 0; i < order_; ++i) {
      R next[3] = {beside(i), i + 1 < order_ ? factor * t.d[i + 1] - shift : 0, beside(i + 1)};
      exchanged_[i] = magnitude(next[0]) > magnitude(row[0]);
      if (exchanged_[i]) std::swap(row, next);
      // A pivot within its own row's rounding of 0 might as well be of that size.
      const R size = magnitude(shift) + magnitude(factor * t.d[i]) + magnitude(beside(i)) +
                     (i > 0 ? magnitude(beside(i - 1)) : 0);
      const R least = std::max(kEpsilon<R> / 4 * size, least_pivot);
      inverses_[i] = 1 / std::copysign(std::max(magnitude(row[0]), least), row[0]);
      above_[0][i] = row[1];
      above_[1][i] = row[2];
      multipliers_[i] = next[0] * inverses_[i];
      row[0] = next[1] - multipliers_[i] * row[1];
      row[1] = next[2] - multipliers_[i] * row[2];
      row[2] = 0;
    }
  }

  // For some multiple of the solution.
  void solve(R* x) const {
    constexpr R kMost = 0x1p32;  // So that the next step cannot overflow.
    for (Index i = 0; i + 1 < order_; ++i) {
      if (exchanged_[i]) exchange(x[i], x[i + 1]);
      x[i + 1] -= multipliers_[i] * x[i];
    }
    R later[2] = {};
    for (Index i = order_ - 1; i >= 0; --i) {
      x[i] = (x[i] - above_[1][i] * later[1] - above_[0][i] * later[0]) * inverses_[i];
      later[1] = later[0];
      if (magnitude(x[i]) > kMost) {
        const R shrink = 1 / magnitude(x[i]);
        for (R& element : std::span(x, order_)) element *= shrink;
        later[1] *= shrink;
      }
      later[0] = x[i];
    }
  }

 private:
  Index order_;
  R *inverses_, *above_[2], *multipliers_;
  bool* exchanged_;
};

// The length of (factor * T - value * I) * x, squared.
template <class R>
R squared_residual(const Condensed<R>& t, R factor, R value, const R* x) {
  R sum = 0;
  for (Index i = 0; i < t.order; ++i) {
    R element = (factor * t.d[i] - value) * x[i];
    if (i > 0) element += factor * t.e[i - 1] * x[i - 1];
    if (i + 1 < t.order) element += factor * t.e[i] * x[i + 1];
    sum += element * element;
  }
  return sum;
}

// The same numbers every time, with no pattern that an eigenvector could be at right angles to.
template <class R>
void fill_irregularly(Vector<R> x, std::uint64_t& state) {
  for (Index i = 0; i < x.size; ++i) {
    state = state * 6364136223846793005 + 1442695040888963407;
    x[i] = static_cast<R>(static_cast<std::int32_t>(state >> 32)) * R(0x1p-31);
  }
}

template <class R>
[[gnu::noinline]] void multiply(const Context& context, R alpha, const Matrix<R>& a, Vector<R> x,
                                R beta, Vector<R> y) {
  gemv(context, alpha, a, x, beta, y);
}

// Rounding may be all that was left of a vector, and need not be at right angles to anything.
template <class R>
bool is_orthogonal(const Context& context, const Matrix<R>& earlier, Vector<R> x, R* overlaps) {
  const Vector<R> along{overlaps, earlier.columns};
  multiply<R>(context, 1, earlier.transposed(), x, 0, along);
  return nrm2<R>(context, along) <= 16 * kEpsilon<R>;
}

// Solves, and leaves a unit vector at right angles to the earlier ones. Returns whether any is left.
template <class R>
bool step(const Context& context, const ShiftedFactors<R>& factors, const Matrix<R>& earlier,
          Vector<R> x, R* overlaps) {
  factors.solve(x.data);
  // Once leaves it orthogonal only if it had little to lose.
  for (int pass = 0; pass < 2 && !earlier.empty(); ++pass) {
    const Vector<R> along{overlaps, earlier.columns};
    multiply<R>(context, 1, earlier.transposed(), x, 0, along);
    multiply<R>(context, -1, earlier, along, 1, x);
  }
  const R length = nrm2<R>(context, x);
  if (length < kLeastNormal<R>) return false;
  scal(context, 1 / length, x);
  return true;
}

}  // namespace

template <class R>
Index inverse_iteration(const Context& context, const Condensed<R>& t, const R* values,
                        const Matrix<R>& vectors, Room room) {
  constexpr int kLeastSolves = 2, kMostSolves = 5;
  constexpr R kMostResidual = 12 * kEpsilon<R>;
  const R factor = 1 / power_of_two_under(t.largest(), kLeastNormal<R>);
  R* const overlaps = room.take<R>(t.order);
  std::uint64_t state = 1;
  Index failures = 0;
  R shift = 0;
  for (Index j = 0; j < vectors.columns; ++j) {
    // Equal shifts would favour the vector that has been found already.
    const R value = factor * values[j];
    shift = j == 0 ? value : std::max(value, shift + 2 * kEpsilon<R> * magnitude(shift));
    const Matrix<R> earlier = vectors.columns_in({0, j});
    const Vector<R> x = vectors.column(j);
    const auto converges = [&](R least_pivot) {
      const ShiftedFactors<R> factors(t, factor, shift, least_pivot, room);
      fill_irregularly(x, state);
      for (int solves = 1; solves <= kMostSolves && step(context, factors, earlier, x, overlaps);
           ++solves)
        if (solves >= kLeastSolves &&
            squared_residual(t, factor, value, x.data) <= kMostResidual * kMostResidual &&
            is_orthogonal(context, earlier, x, overlaps))
          return true;
      return false;
    };
    // Tiny pivots tell a graded matrix's small values apart. In a cluster, they can drown all but one vector.
    failures += !converges(square_root(kLeastNormal<R>)) && !converges(kEpsilon<R> / 2);
  }
  return failures;
}

#define KERF_INSTANTIATE(R)                                                       \
  template Index inverse_iteration(const Context&, const Condensed<R>&, const R*, \
                                   const Matrix<R>&, Room);
KERF_INSTANTIATE(float)
KERF_INSTANTIATE(double)

}  // namespace kerf
