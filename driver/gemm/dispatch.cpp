#include "driver/gemm/dispatch.h"

#include "driver/level1/vectors.h"
#include "driver/level2/gemv.h"

namespace kerf {
namespace {

template <class T>
[[gnu::noinline]] void multiply_with_a_on_stack(const Product<T>& p, const Kernels<T>& kernels) {
  StackSpace<T> space;
  const Index ld = one_panel_width(p.m, kernels.blocking.lanes);
  kernels.copy(p.a, p.m, p.k, space.data, ld);
  Product<T> copied = p.copy();
  copied.a = {space.data, 1, ld};
  kernels.outer(copied);
}

// Takes no lock, allocation or plan.
template <class T>
void multiply_small(const Product<T>& p, const Kernels<T>& kernels) {
  const Index lanes = kernels.blocking.lanes;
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
    Level1<T>::scale_by_beta(set, p.m, p.beta, {p.c.at(0, j), 1});
}

template <class T>
[[gnu::noinline]] void dot_with_a_on_stack(const Product<T>& p, bool swapped,
                                           const Kernels<T>& kernels) {
  StackSpace<T> space;
  Product<T> copied = p.copy();
  copied.a = {space.data, line_stride(p.k, kBytes<T>), 1};
  kernels.copy(p.a.transposed(), p.k, p.m, space.data, copied.a.row_stride);
  kernels.dot(swapped ? copied.transposed() : copied.copy());
}

template <class T>
[[gnu::noinline]] void multiply_by_method(const Product<T>& p, const Kernels<T>& kernels) {
  const Shape shape = shape_of(p, kernels.blocking);
  const Summation summation = choose_summation(shape);
  if (!is_one_call(shape, summation))
    return execute(problem_of(p), plan_for(shape, summation), kernels);
  if (summation.form == Form::kOuter) {
    Product<T> walked = p.copy();
    walked.walk = walk_in_place(shape);
    return kernels.outer(walked);
  }
  if (!shape.a.along_k) return dot_with_a_on_stack(p, summation.swapped, kernels);
  kernels.dot(summation.swapped ? p.transposed() : p.copy());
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
      return multiply_by_method(p, set.of<T>());
  }
}

template void gemm_of_any_size(const Product<float>&, const KernelSet&);
template void gemm_of_any_size(const Product<double>&, const KernelSet&);

}  // namespace kerf
