// Matrices whose eigenvalues or singular values are known, and are hard to find.
#pragma once

#include <bit>

#include "test/support/lapack/data.h"

namespace kerf::test::lapack {

// The two diagonals of a tridiagonal or bidiagonal matrix, with no element above 1.
struct Diagonals {
  std::vector<double> d, e;
};

// Ordinary data are random. Special data are one of the kinds that break solvers.
inline Diagonals diagonals(LapackTrial& t, Index n) {
  enum Kind { kRandom, kGlued, kClustered, kGraded, kValley, kDeficient, kToeplitz, kNearlySplit };
  const Kind kind = !t.has(Data::kSpecial) ? kRandom : static_cast<Kind>(1 + t.below(7));
  const double small = t.pick({1e-3, 1e-7, 1e-10, 1e-15, 0.0});
  const double decades = t.pick({4.0, 12.0, 24.0}), level = t.pick({0.0, 0.5, -1.0});
  const Index period = t.pick({5, 11, 21});
  const auto random = [&] { return static_cast<double>(t.below(2001) - 1000) / 1000; };
  Diagonals made;
  for (Index i = 0; i < n; ++i) {
    const double along = static_cast<double>(i) / static_cast<double>(n);
    const double grade =
        std::pow(10, -decades * (kind == kGraded ? along : 1 - std::abs(2 * along - 1)));
    const double from_middle = std::abs(static_cast<double>(2 * (i % period) + 1 - period)) / 20;
    const std::pair<double, double> of_kind[] = {
        {random(), random()},
        {from_middle, (i + 1) % period == 0 ? small : 0.1},  // Wilkinson's matrices, glued.
        {static_cast<double>(t.below(3)) / 2 - small * std::abs(random()), small * random()},
        {grade * (0.75 + random() / 4), grade * random()},
        {grade * (0.75 + random() / 4), grade * random()},
        {t.one_in(2) ? 0 : random(), t.one_in(2) ? 0 : random()},
        {level, 0.75},
        {random(), t.one_in(4) ? small * random() : random()}};
    made.d.push_back(of_kind[kind].first);
    if (i + 1 < n) made.e.push_back(of_kind[kind].second);
  }
  if (t.one_in(2)) {
    std::ranges::reverse(made.d);
    std::ranges::reverse(made.e);
  }
  return made;
}

// How many eigenvalues of a tridiagonal matrix are under x, by the signs of its pivots.
inline Index count_under(const Diagonals& t, double x) {
  Index count = 0;
  double pivot = 1;
  for (std::size_t i = 0; i < t.d.size(); ++i) {
    pivot = t.d[i] - x - (i == 0 ? 0 : t.e[i - 1] / pivot * t.e[i - 1]);
    if (std::abs(pivot) < 1e-300) pivot = 1e-300;
    count += pivot < 0;
  }
  return count;
}

// The least number between two positive ones at which holds(x) does, to the last bit.
template <class Holds>
double first_where(double low, double high, Holds holds) {
  auto below = std::bit_cast<std::int64_t>(low), above = std::bit_cast<std::int64_t>(high);
  while (above - below > 1) {
    const std::int64_t middle = below + (above - below) / 2;
    (holds(std::bit_cast<double>(middle)) ? above : below) = middle;
  }
  return std::bit_cast<double>(above);
}

inline Wide eigenvalues_of(const Diagonals& t) {
  return tabulate(std::ssize(t.d), 1, [&](Index rank, Index) {
    return first_where(4, 12, [&](double x) { return count_under(t, x - 8) > rank; }) - 8;
  });
}

// Each to nearly all its digits, unless it is under 1e-200.
inline Wide singular_values_of(const Diagonals& b) {
  const Index n = std::ssize(b.d);
  Diagonals doubled{std::vector<double>(2 * n), {}};
  for (Index i = 0; i + 1 < 2 * n; ++i) doubled.e.push_back((i % 2 == 0 ? b.d : b.e)[i / 2]);
  return tabulate(n, 1, [&](Index j, Index) {
    return first_where(1e-200, 4, [&](double x) { return count_under(doubled, x) >= 2 * n - j; });
  });
}

// With e above the diagonal.
inline Wide bidiagonal(const Diagonals& b, Index rows, Index columns) {
  return tabulate(rows, columns, [&](Index i, Index j) {
    return j >= std::ssize(b.d) ? 0 : i == j ? b.d[i] : i + 1 == j ? b.e[i] : 0;
  });
}

// A unitary matrix: a few random reflectors, or none.
class Mixer {
 public:
  Mixer(LapackTrial& t, Index order, bool mixes) : v_(t.values(order, mixes ? 3 : 0)) {}

  Wide operator()(Wide x) const {
    for (Index r = 0; r < v_.columns && !x.elements.empty(); ++r) {
      const Wide v = tabulate(v_.rows, 1, [&](Index i, Index) { return v_(i, r); });
      if (squares(v, 0) != 0) x = sum(x, -2 / squares(v, 0), times(v, times(adjoint(v), x)));
    }
    return x;
  }

 private:
  Wide v_;
};

}  // namespace kerf::test::lapack
