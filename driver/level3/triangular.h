// trsm and trmm.
#pragma once

#include "kernel/gemm_kernels.h"

namespace kerf {

// X, of count × order, becomes alpha * X * T, or the solution of result * T = alpha * X. A triangle
// on the left is this with everything transposed.
template <class T>
struct TriangularProblem {
  Index count, order;
  View<T> x;
  View<const T> t;
  bool upper, conjugated, unit, solve;
};

// Sizes may be 0. Each view has one stride of 1.
template <class T>
void apply_triangle(const KernelSet& set, const TriangularProblem<T>& problem, T alpha);

}  // namespace kerf
