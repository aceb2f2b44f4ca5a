// What the two QR iterations share. A sweep upwards is one downwards on the matrix read backwards.
#pragma once

#include "driver/spectral/condensed/condensed.h"

namespace kerf {

// A block of a condensed matrix, numbered from one of its ends. e[i] joins d[i] and d[i + 1].
template <class R>
struct Chain {
  Chain(const Condensed<R>& matrix, Range block, Direction direction)
      : step(direction == Direction::kForward ? 1 : -1),
        first(step > 0 ? block.begin : block.end - 1),
        size(block.size()),
        d{matrix.d + first, step},
        e{matrix.e + (step > 0 ? first : first - 1), step} {}

  // In the matrix.
  Index place(Index i) const { return first + i * step; }

  Index step, first, size;
  Strided<R> d, e;
};

// A power of two that makes the matrix as large as the squares of its elements allow. Its small
// elements are then as far as can be from underflow.
template <class R>
R factor_for_squares(const Condensed<R>& matrix) {
  constexpr R kWanted = sizeof(R) == 4 ? 0x1p50 : 0x1p490;
  return kWanted / power_of_two_under(matrix.largest(), kWanted * kLeastNormal<R>);
}

// Makes d ascend along the chain, with at most one call of exchange(place, place) for each element.
template <class R, class Exchange>
void sort_along(const Chain<R>& chain, Exchange exchange_vectors) {
  for (Index i = 0; i + 1 < chain.size; ++i) {
    Index least = i;
    R value = chain.d[i];
    for (Index j = i + 1; j < chain.size; ++j) {
      least = chain.d[j] < value ? j : least;
      value = std::min(value, chain.d[j]);
    }
    if (least == i) continue;
    exchange(chain.d[i], chain.d[least]);
    exchange_vectors(chain.place(i), chain.place(least));
  }
}

}  // namespace kerf
