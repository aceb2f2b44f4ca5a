#include "maps.h"

#include <algorithm>
#include <random>

#include "../text.h"

namespace kerf::bench {
namespace {

// Calls step(0), step(1) and so on, or the same from the last.
template <class Step>
void in_order(Index count, bool is_reversed, Step step) {
  for (Index at = 0; at < count; ++at) step(is_reversed ? count - 1 - at : at);
}

Vector conjugated(Vector x) {
  for (Component& one : x) one.value = std::conj(one.value);
  return x;
}

// A unitary matrix may move the whole length of a vector, and so of its error, to any component.
Vector mixed(Vector x) {
  double squares = 0;
  for (const Component& one : x) squares += std::norm(one.value);
  for (Component& one : x) one.squares += squares;
  return x;
}

// No component is so small that its column would not count.
Vector random_vector(Index size) {
  std::mt19937 random;
  std::uniform_real_distribution<double> magnitude(0.5, 1);
  Vector x(size);
  for (Component& one : x) {
    const double sign = random() % 2 == 0 ? 1 : -1;
    one = {sign * magnitude(random), 1};
  }
  return x;
}

}  // namespace

Map Map::adjoint() const {
  return {columns, rows,
          [of = apply](Vector x, bool is_adjoint) { return of(std::move(x), !is_adjoint); }};
}

Map Map::transposed(Index trans) const {
  if (trans != 'T') return trans == 'C' ? adjoint() : *this;
  return {columns, rows, [of = apply](Vector x, bool is_adjoint) {
            return conjugated(of(conjugated(std::move(x)), !is_adjoint));
          }};
}

Map operator*(const Map& left, const Map& right) {
  return {left.rows, right.columns, [=](Vector x, bool is_adjoint) {
            return is_adjoint ? right.apply(left.apply(std::move(x), true), true)
                              : left.apply(right.apply(std::move(x), false), false);
          }};
}

Map operator-(const Map& left, const Map& right) {
  return {left.rows, left.columns, [=](Vector x, bool is_adjoint) {
            Vector y = left.apply(x, is_adjoint);
            const Vector z = right.apply(std::move(x), is_adjoint);
            for (std::size_t i = 0; i < y.size(); ++i)
              y[i] = {y[i].value - z[i].value, y[i].squares + z[i].squares};
            return y;
          }};
}

Map matrix(Index rows, Index columns, const Elements& elements, Index below, Index above) {
  return {rows, columns, [=](const Vector& x, bool is_adjoint) {
            Vector y(is_adjoint ? columns : rows);
            for (Index j = 0; j < columns; ++j)
              for (Index i = std::max<Index>(0, j - above); i < rows && i <= j + below; ++i) {
                const Number element = elements(i, j);
                const Component& from = x[is_adjoint ? i : j];
                Component& to = y[is_adjoint ? j : i];
                to.value += (is_adjoint ? std::conj(element) : element) * from.value;
                to.squares += std::norm(element) * from.squares;
              }
            return y;
          }};
}

Map identity(Index rows, Index columns) {
  const auto one = [](Index, Index) { return 1; };
  return matrix(rows, columns, one, 0, 0);
}

Map inverse(Index order, const Elements& elements) {
  return {order, order, [=](Vector x, bool is_adjoint) {
            const auto at = [&](Index i, Index j) {
              return is_adjoint ? std::conj(elements(j, i)) : elements(i, j);
            };
            in_order(order, !is_adjoint, [&](Index j) {
              x[j].value /= at(j, j);
              for (Index i = is_adjoint ? j + 1 : 0; i < (is_adjoint ? order : j); ++i)
                x[i].value -= at(i, j) * x[j].value;
            });
            return x;
          }};
}

Map reflectors(Index order, Index count, const Elements& vectors, const Elements& tau) {
  return {order, order, [=](Vector x, bool is_adjoint) {
            x = mixed(std::move(x));
            std::vector<Number> v(order);
            in_order(count, !is_adjoint, [&](Index j) {
              Number share = 0;
              for (Index i = 0; i < order; ++i)
                share += std::conj(v[i] = vectors(i, j)) * x[i].value;
              share *= is_adjoint ? std::conj(tau(0, j)) : tau(0, j);
              for (Index i = 0; i < order; ++i) x[i].value -= share * v[i];
            });
            return x;
          }};
}

Map rotations(Index order, const std::vector<Rotation>& steps) {
  return {order, order, [=](Vector x, bool is_adjoint) {
            in_order(Index(steps.size()), is_adjoint, [&](Index at) {
              const auto [p, q, c, sine] = steps[at];
              const double s = is_adjoint ? -sine : sine;
              const Number first = x[p].value, second = x[q].value;
              x[p].value = c * first + s * second;
              x[q].value = c * second - s * first;
            });
            return x;
          }};
}

Map swaps(Index order, const std::vector<std::pair<Index, Index>>& steps) {
  return {order, order, [=](Vector x, bool is_adjoint) {
            in_order(Index(steps.size()), is_adjoint,
                     [&](Index at) { std::swap(x[steps[at].first], x[steps[at].second]); });
            return x;
          }};
}

std::string difference(const Map& left, const Map& right, double units) {
  const Vector x = random_vector(left.columns);
  const Vector ours = left.apply(x, false), theirs = right.apply(x, false);
  const auto size = [](const Vector& y) {
    double squares = 0;
    for (const Component& one : y) squares = std::max(squares, one.squares);
    return std::sqrt(squares);
  };
  const double allowance = units * (size(ours) + size(theirs));
  for (Index i = 0; i < left.rows; ++i) {
    const double residual = std::abs(ours[i].value - theirs[i].value);
    if (!std::isfinite(allowance) || !(residual <= allowance))
      return format("off by %.2g in row %ld, where rounding explains %.2g", residual, i, allowance);
  }
  return "";
}

}  // namespace kerf::bench
