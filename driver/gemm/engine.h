// The level-3 engine: carries out a plan.
#pragma once

#include "driver/gemm/operand.h"
#include "kernel/triangle_mask.h"

namespace kerf {

// C = alpha * A * transpose(B) + beta * C, with A of m × k and B of n × k. No size is zero.
template <class T>
struct Problem {
  Index m, n, k;
  T alpha, beta;
  Factor<T> a, b;
  View<T> c;
  TriangleMask mask{};

  Shape shape(const Blocking& blocking) const {
    return {m, n, k, a.storage(), b.storage(), kBytes<T>, blocking, mask.part};
  }
  // Only a problem on all of C is ever swapped.
  Problem swapped() const { return {n, m, k, alpha, beta, b, a, c.transposed()}; }
};

// The plan for this machine, on as many threads as the work deserves, up to `most_threads`.
Plan plan_for(const Shape& shape, const Summation& summation, int most_threads = kMostThreads);
inline Plan plan_for(const Shape& shape, int most_threads = kMostThreads) {
  return plan_for(shape, choose_summation(shape), most_threads);
}

// C must have contiguous columns.
template <class T>
void execute(const Problem<T>& problem, const Plan& plan, const Kernels<T>& kernels);

}  // namespace kerf
