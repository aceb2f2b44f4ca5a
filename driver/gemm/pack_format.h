// Packing the operands that are real, general matrices only once packed: the symmetric and the
// complex.
#pragma once

#include "driver/gemm/product.h"
#include "kernel/context.h"

namespace kerf {

// How complex elements become real ones (kernel/generic/gemm/pack_complex.h).
template <class R>
struct PackFormat {
  bool expanded = false;  // As A is, to twice the rows. B is split instead, and keeps its rows.
  Expansion<R> expansion{.alpha = 1};
};

// Packs A, or the transpose of B, into panels of `width`. The ranges count real numbers.
template <class T>
void pack_in_format(const Context& context, const Operand<T>& operand,
                    const PackFormat<Real<T>>& format, Range rows, Range depth, Index width,
                    Real<T>* to);

}  // namespace kerf
