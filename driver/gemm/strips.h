// A small triangle of C, as strips of columns: a square on the diagonal, and the block beside it.
#pragma once

#include "driver/gemm/dispatch.h"

namespace kerf {

// Adds a product, with any mirror image, to a block of C: a triangle, or one beside the diagonal.
template <class T>
void multiply_by_terms(const Context& context, const Product<T>& p, Range rows, Range columns,
                       Uplo uplo) {
  for (const bool second : {false, true}) {
    if (second && p.mirror == Mirror::kNone) return;
    const Product<T> term = p.term(second);
    multiply_in_any_layout<T>(
        context, {term.alpha, term.a.rows_in(rows), term.b.columns_in(columns), second ? 1 : p.beta,
                  p.c.block(rows, columns), uplo});
  }
}

// `square` computes the product of each square on the diagonal.
template <class T>
KERF_INLINE void multiply_in_strips(const Context& context, const Product<T>& p,
                                    const Partition& strips,
                                    void (*square)(const Context&, const Product<T>&)) {
  for (const Range own : strips) {
    square(context, {p.alpha, p.a.rows_in(own), p.b.columns_in(own), p.beta, p.c.block(own, own),
                     p.uplo, p.mirror});
    const Range beside = p.uplo == Uplo::kLower ? Range{own.end, p.n()} : Range{0, own.begin};
    if (beside.size() != 0) multiply_by_terms(context, p, beside, own, Uplo::kAll);
  }
}

}  // namespace kerf
