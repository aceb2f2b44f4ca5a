#include "driver/gemm.h"

#include "driver/level1.h"
#include "driver/level2.h"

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

// Takes no lock, allocation or plan.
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
[[gnu::noinline]] void scale(const Product<T>& p, const KernelSet& set) {
  for (Index j = 0; j < p.n && p.m != 0; ++j)
    Level1<T>::scale_output(set, p.m, p.beta, {p.c.at(0, j), 1});
}

template <class T>
[[gnu::noinline]] void multiply_by_plan(const Product<T>& p, const Kernels<T>& kernels) {
  const Problem<T> problem = problem_of(p);
  execute(problem, plan_for(problem.shape(kernels.tiling)), kernels);
}

}  // namespace

// The longer paths are out of line, so that a small product pays for no frame of theirs.
template <class T>
void gemm_of_any_size(const Product<T>& p, const KernelSet& set) {
  switch (path_of(p)) {
    case Path::kScaling:
      return scale(p, set);
    case Path::kMatrixVector:
      return multiply_with_vector(set, p);
    case Path::kSmall:
      return multiply_small(p, set.of<T>());
    case Path::kPlanned:
      return multiply_by_plan(p, set.of<T>());
  }
}

template void gemm_of_any_size(const Product<float>&, const KernelSet&);
template void gemm_of_any_size(const Product<double>&, const KernelSet&);

}  // namespace kerf
