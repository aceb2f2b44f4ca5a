#include "estimates.h"

#include <algorithm>

#include "../text.h"

namespace kerf::bench {
namespace {

// A search that takes another turn ends at another column, but not at a much shorter one.
constexpr double kMostShortfall = 3;
constexpr int kMostSteps = 5;

double sum_of_moduli(const Vector& x) {
  double sum = 0;
  for (const Component& one : x) sum += std::abs(one.value);
  return sum;
}

Vector column(const Map& square, Index j) {
  Vector x(square.columns);
  x[j].value = 1;
  return square.apply(std::move(x), false);
}

// The column towards which the norm of this product grows fastest.
Index steepest_from(const Map& square, Vector product) {
  for (Component& one : product) one.value = one.value == 0.0 ? 1 : one.value / std::abs(one.value);
  const Vector slopes = square.apply(std::move(product), true);
  const auto size = [](const Component& one) { return std::abs(one.value); };
  return std::ranges::max_element(slopes, {}, size) - slopes.begin();
}

std::vector<double> likely_estimates(const Map& square) {
  const Index n = square.columns;
  Vector alternating(n);
  for (Index i = 0; i < n; ++i)
    alternating[i].value = double((i % 2 == 0 ? 1 : -1) * (std::max<Index>(n - 1, 1) + i));
  std::vector<double> found{sum_of_moduli(square.apply(alternating, false)) /
                            sum_of_moduli(alternating)};
  Vector product = square.apply(Vector(n, {1}), false);
  for (Index step = 0, previous = -1; step < kMostSteps; ++step) {
    const Index j = steepest_from(square, product);
    if (j == previous) break;
    product = column(square, previous = j);
    found.push_back(sum_of_moduli(product));
  }
  return found;
}

}  // namespace

std::string fault_in_estimate(const Map& square, double estimate, double tolerance) {
  const std::vector<double> likely = likely_estimates(square);
  const double best = std::ranges::max(likely);
  const auto matches = [=](double norm) { return std::abs(estimate - norm) <= tolerance * norm; };
  if (std::isfinite(estimate) && estimate * kMostShortfall >= best) {
    if (std::ranges::any_of(likely, matches)) return "";
    // This is slow, and is needed only where rounding has turned the search.
    for (Index j = 0; j < square.columns; ++j)
      if (matches(sum_of_moduli(column(square, j)))) return "";
  }
  return format("estimated as %.9g, where a search finds %.9g", estimate, best);
}

}  // namespace kerf::bench
