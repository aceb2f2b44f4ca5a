#include "ldlt.h"

#include <algorithm>

namespace kerf::bench {

std::vector<PivotBlock> blocks_of(Index order, const Elements& ipiv, bool is_lower) {
  const auto pivot = [&](Index row) { return ipiv(0, is_lower ? row : order - 1 - row).real(); };
  std::vector<PivotBlock> blocks;
  for (Index first = 0; first < order; first = blocks.back().last + 1) {
    const Index last = pivot(first) < 0 ? first + 1 : first;
    if (last == order || pivot(last) != pivot(first)) return {};
    const double named = std::abs(pivot(first));
    const double swapped = is_lower ? named - 1 : double(order) - named;
    if (swapped < double(last) || swapped >= double(order)) return {};
    blocks.push_back({first, last, Index(swapped)});
  }
  return blocks;
}

Ldlt::Ldlt(Index order, const Elements& stored, std::vector<PivotBlock> blocks, bool is_lower,
           bool is_hermitian)
    : order_(order),
      lower_(stored),
      blocks_(std::move(blocks)),
      is_lower_(is_lower),
      is_hermitian_(is_hermitian) {
  if (!is_lower) lower_ = [=](Index i, Index j) { return stored(order - 1 - i, order - 1 - j); };
}

Map Ldlt::product() const { return congruence(eliminations(false), diagonal(false)); }

Map Ldlt::inverse() const {
  return congruence(eliminations(true).transposed(is_hermitian_ ? 'C' : 'T'), diagonal(true));
}

// The rule keeps the product of the diagonal under 0.41 of the other element's square. It measures a
// complex number by the sum of its parts, which may double that.
bool Ldlt::has_sound_pairs() const {
  return std::ranges::all_of(blocks_, [this](const PivotBlock& block) {
    const auto [p, q, swapped] = block;
    return p == q || std::abs(lower_(p, p) * lower_(q, q)) <= 0.83 * std::norm(lower_(q, p));
  });
}

Map Ldlt::congruence(const Map& outer, const Map& middle) const {
  std::vector<std::pair<Index, Index>> reversal;
  for (Index i = 0; i < order_ / 2 && !is_lower_; ++i) reversal.emplace_back(i, order_ - 1 - i);
  const Map left = swaps(order_, reversal) * outer;
  return left * middle * left.transposed(is_hermitian_ ? 'C' : 'T');
}

// L = P(1) L(1) P(2) L(2) ..., where each L(k) has the multipliers of one block.
Map Ldlt::eliminations(bool is_inverse) const {
  return {order_, order_, [is_inverse, *this](Vector x, bool is_adjoint) {
            const bool goes_forward = is_inverse != is_adjoint;
            for (std::size_t at = 0; at < blocks_.size(); ++at) {
              const auto [first, last, swapped] =
                  blocks_[goes_forward ? at : blocks_.size() - 1 - at];
              if (goes_forward) std::swap(x[last], x[swapped]);
              for (Index j = first; j <= last; ++j)
                for (Index i = last + 1; i < order_; ++i) {
                  const Number element = is_inverse ? -lower_(i, j) : lower_(i, j);
                  const Component& from = x[is_adjoint ? i : j];
                  Component& to = x[is_adjoint ? j : i];
                  to.value += (is_adjoint ? std::conj(element) : element) * from.value;
                  to.squares += std::norm(element) * from.squares;
                }
              if (!goes_forward) std::swap(x[last], x[swapped]);
            }
            return x;
          }};
}

Map Ldlt::diagonal(bool is_inverse) const {
  std::vector<Number> on(order_), under(order_), over(order_);
  for (const auto& [p, q, swapped] : blocks_) {
    if (p == q) {
      on[p] = is_inverse ? 1.0 / lower_(p, p) : lower_(p, p);
      continue;
    }
    const Number a = lower_(p, p), c = lower_(q, p), d = lower_(q, q);
    const Number b = is_hermitian_ ? std::conj(c) : c, determinant = a * d - b * c;
    on[p] = is_inverse ? d / determinant : a;
    on[q] = is_inverse ? a / determinant : d;
    under[p] = is_inverse ? -c / determinant : c;
    over[p] = is_inverse ? -b / determinant : b;
  }
  const auto element = [=](Index i, Index j) {
    return i == j ? on[j] : i > j ? under[j] : over[i];
  };
  return matrix(order_, order_, element, 1, 1);
}

}  // namespace kerf::bench
