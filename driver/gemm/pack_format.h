// Factors that exist as real matrices only once packed: the symmetric and the complex.
#pragma once

#include "kernel/gemm_kernels.h"

namespace kerf {

enum class Symmetry { kNone, kSymmetric, kHermitian };

// kExpanded is a complex A, and kSplit a complex B, as kernel/generic/gemm/pack_complex.h has them.
enum class Encoding { kReal, kExpanded, kSplit };

template <class R>
struct PackFormat {
  Encoding encoding;
  Symmetry symmetry;
  bool lower;
  Expansion<R> expansion;
};

// Packs into panels of `width`, as Kernels::pack does. The strides of `source` count its own
// elements, real or complex; the ranges count the real rows and columns that it becomes.
template <class R>
void pack_by_recipe(const PackFormat<R>& recipe, View<const R> source, Range rows, Range depth,
                    Index width, const Kernels<R>& kernels, R* to);

}  // namespace kerf
