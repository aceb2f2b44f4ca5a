#include "driver/gemm.h"

namespace kerf {
namespace {

template <class T>
[[gnu::noinline]] void multiply_with_a_on_stack(Product<T> p, const Kernels<T>& kernels) {
  StackSpace<T> space;
  const Index ld = one_panel_width(p.m, kernels.tiling.lanes);
  kernels.copy(p.a, p.m, p.k, space.data, ld);
  p.a = {space.data, 1, ld};
  kernels.outer(p);
}

}  // namespace

template <class T>
void scale(Index m, Index n, T beta, View<T> c) {
  if (beta == 1 || m == 0) return;
  for (Index j = 0; j < n; ++j) {
    T* column = c.at(0, j);
    for (Index i = 0; i < m; ++i) column[i] = beta == 0 ? 0 : beta * column[i];
  }
}

template <class T>
void multiply_small(const Product<T>& p, const Kernels<T>& kernels) {
  if (p.a.row_stride == 1) return kernels.outer(p);
  if (p.b.row_stride == 1 && p.k >= kernels.tiling.lanes && p.k >= 3 * p.n) return kernels.dot(p);
  multiply_with_a_on_stack(p, kernels);
}

template <class T>
void multiply_planned(const Product<T>& p, const Kernels<T>& kernels) {
  const Problem<T> problem = problem_of(p);
  execute(problem, plan_for(problem.shape(kernels.tiling)), kernels);
}

#define KERF_INSTANTIATE(T)                                            \
  template void scale(Index, Index, T, View<T>);                       \
  template void multiply_small(const Product<T>&, const Kernels<T>&); \
  template void multiply_planned(const Product<T>&, const Kernels<T>&);
KERF_INSTANTIATE(float)
KERF_INSTANTIATE(double)

}  // namespace kerf
