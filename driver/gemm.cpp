#include "driver/gemm.h"

namespace kerf {
namespace {

template <class T>
[[gnu::noinline]] void multiply_with_a_on_stack(const Product<T>& p, const Kernels<T>& kernels) {
  StackSpace<T> space;
  const Index ld = one_panel_width(p.m, kernels.tiling.lanes);
  kernels.copy(p.a, p.m, p.k, space.data, ld);
  // Field by field: a wide copy would stall on the narrow stores that have just made `p`.
  kernels.outer({p.m,
                 p.n,
                 p.k,
                 p.alpha,
                 p.beta,
                 {space.data, 1, ld},
                 {p.b.data, p.b.row_stride, p.b.column_stride},
                 {p.c.data, 1, p.c.column_stride}});
}

}  // namespace

template <class T>
void scale(Index m, Index n, T beta, T* c, Index ldc) {
  if (beta == 1 || m == 0) return;
  for (Index j = 0; j < n; ++j) {
    T* column = c + j * ldc;
    for (Index i = 0; i < m; ++i) column[i] = beta == 0 ? 0 : beta * column[i];
  }
}

template <class T>
void multiply_small(const Product<T>& p, const Kernels<T>& kernels) {
  const Index lanes = kernels.tiling.lanes;
  if (p.a.row_stride == 1) {
    const bool thrashes = p.k > 16 && p.n > 12 && aliases(p.a.column_stride * kBytes<T>);
    if (!thrashes || !a_fits_on_stack(p)) return kernels.outer(p);
  } else if (p.b.row_stride == 1 && p.k >= lanes &&
             (p.k >= 4 * p.n || p.k * lanes >= 16 * p.m * p.m)) {
    // Adding up the lanes costs less than turning A round, or than leaving most lanes idle.
    return kernels.dot(p);
  }
  multiply_with_a_on_stack(p, kernels);
}

template <class T>
void multiply_planned(const Product<T>& p, const Kernels<T>& kernels) {
  const Problem<T> problem = problem_of(p);
  execute(problem, plan_for(problem.shape(kernels.tiling)), kernels);
}

#define KERF_INSTANTIATE(T)                                           \
  template void scale(Index, Index, T, T*, Index);                    \
  template void multiply_small(const Product<T>&, const Kernels<T>&); \
  template void multiply_planned(const Product<T>&, const Kernels<T>&);
KERF_INSTANTIATE(float)
KERF_INSTANTIATE(double)

}  // namespace kerf
