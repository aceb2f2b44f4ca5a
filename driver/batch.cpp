#include "driver/batch.h"

#include "driver/gemm.h"

namespace kerf {

template <class T>
void multiply_batch(const Product<T>& shape, Index count, Addresses<const T> a,
                    Addresses<const T> b, Addresses<T> c, const Kernels<T>& kernels) {
  if (count == 0) return;
  const auto for_each = [=](Range members, auto multiply) {
    Product<T> p = shape;
    for (Index index = members.begin; index < members.end; ++index) {
      p.a.data = a[index];
      p.b.data = b[index];
      p.c.data = c[index];
      multiply(p);
    }
  };
  const auto share_out = [&](Demand demand, auto multiply) {
    constexpr Index kTasksPerThread = 8;
    const Split tasks = Split::into({0, count}, demand.threads * kTasksPerThread, 1);
    for_each_task(demand, tasks.count(), [=](Index task, int) { for_each(tasks[task], multiply); });
  };
  if (is_trivial(shape)) {
    for (Index index = 0; index < count; ++index)
      scale<T>(shape.m, shape.n, shape.beta, c[index], shape.c.column_stride);
    return;
  }
  const Shape each = problem_of(shape).shape(kernels.tiling);
  const Demand demand = demand_for(saturating_product(choose_method(each).cycles, count));
  if (is_small(shape))
    return share_out(demand, [&kernels](const Product<T>& p) { gemm(p, kernels); });

  // Whole products for each thread, unless there are too few to keep the threads equally busy.
  const Plan together = plan_for(each);
  const bool whole = count % demand.threads == 0 || count >= 4 * Index{demand.threads} ||
                     together.demand.threads < min(count, demand.threads);
  const Plan plan = whole ? plan_for(each, 1) : together;
  share_out(whole ? demand : Demand{1, 0},
            [&plan, &kernels](const Product<T>& p) { execute(problem_of(p), plan, kernels); });
}

#define KERF_INSTANTIATE(T)                                                                      \
  template void multiply_batch(const Product<T>&, Index, Addresses<const T>, Addresses<const T>, \
                               Addresses<T>, const Kernels<T>&);
KERF_INSTANTIATE(float)
KERF_INSTANTIATE(double)

}  // namespace kerf
