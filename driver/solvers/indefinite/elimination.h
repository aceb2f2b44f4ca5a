// What the factorization and the inverse share. Both update a triangle C by W and L = W * inverse(D),
// and then leave L in the place of W.
#pragma once

#include <span>

#include "driver/solvers/indefinite/pivot_block.h"

namespace kerf {

enum class Update {
  kOfFactors,  // C -= W * transpose(mirror(L))
  kOfInverse,  // C += mirror(W) * transpose(L)
};

// For one block, element by element, in the lower triangle of C. W has a column for each of the
// block's.
template <class T>
KERF_INLINE void eliminate_by_elements(const Indefinite<T>& a, Update update,
                                       const PivotBlock<T>& d, View<T> w, View<T> c, Index order) {
  for (Index j = 0; j < order; ++j) {
    T x = w(j, 0), y = w(j, d.size - 1);
    d.divide(x, y);
    const auto term = [&](Index i, Index column, T factor) __attribute__((always_inline)) {
      return update == Update::kOfFactors ? w(i, column) * a.mirror(factor)
                                          : a.mirror(w(i, column)) * -factor;
    };
    if (d.size == 1) {
      for (Index i = j; i < order; ++i) c(i, j) = c(i, j) - term(i, 0, x);
    } else {
      for (Index i = j; i < order; ++i) c(i, j) = c(i, j) - term(i, 0, x) - term(i, 1, y);
      w(j, 1) = y;
    }
    w(j, 0) = x;
  }
}

// For several blocks, by gemm. C is a block of A, and W is one or its transpose.
template <class T>
void eliminate(const Context& context, const Indefinite<T>& a, Update update,
               std::span<const PivotBlock<T>> blocks, const Matrix<T>& w, const Matrix<T>& c);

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
