// The exchange that comes before a step.
#pragma once

#include "driver/solvers/indefinite/indefinite.h"

namespace kerf {

// Exchanges the step's two rows, and its two columns, in the triangle from column `first` on.
template <class T>
void exchange_symmetrically(const Context& context, const Indefinite<T>& a, const Step& step,
                            Index first);

// Exchanges the step's two rows in these columns.
template <class T>
KERF_INLINE void exchange_rows(const Indefinite<T>& a, const Step& step, Range columns) {
  if (step.other == step.last()) return;
  const View<T> elements = a.view();
  const Index one = step.last(), other = step.other;
  for (Index j = columns.begin; j < columns.end; ++j)
    exchange(elements(one, j), elements(other, j));
}

}  // namespace kerf
