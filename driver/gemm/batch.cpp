#include "driver/gemm/batch.h"

#include "driver/gemm/dispatch.h"
#include "driver/gemm/engine.h"

namespace kerf {
namespace {

template <class T, class Multiply>
KERF_INLINE void share_out_inline(const Batch<T>& batch, Demand demand, Multiply multiply_one) {
  constexpr Index kTasksPerThread = 8;
  const Partition tasks = Partition::into({0, batch.count}, demand.threads * kTasksPerThread, 1);
  for_each_task(demand, tasks.count(), [=](Index task) {
    Product<T> p = batch.each;
    for (Index index = tasks[task].begin, end = tasks[task].end; index < end; ++index) {
      p.a.data = batch.a[index];
      p.b.data = batch.b[index];
      p.c.data = batch.c[index];
      multiply_one(p);
    }
  });
}

// For products that are long beside an indirect call.
template <class T>
[[gnu::noinline]] void share_out(const Batch<T>& batch, Demand demand,
                                 In<Callback<const Product<T>&>> multiply_one) {
  share_out_inline(batch, demand, multiply_one);
}

}  // namespace

template <class T>
void multiply_batch(const Context& context, const Batch<T>& batch) {
  constexpr Index kFarBytes = 2 << 20;
  const Product<T>& each = batch.each;
  if (batch.count == 0 || each.c.empty() || (each.only_scales() && each.beta == T(1))) return;
  const Index cycles = cycles_for_each<T>(context, each.m(), each.n(), each.k());
  Demand demand = demand_for(saturating_product(cycles, batch.count));
  // Whole products for each thread, unless there are too few to keep the threads equally busy.
  const bool whole = batch.count % demand.threads == 0 ||
                     batch.count >= 4 * Index{demand.threads} ||
                     demand_for(cycles).threads < min(batch.count, demand.threads);
  if (!whole) demand.threads = 1;
  const Route route = route_of(each, context);
  // One product's sizes suggest that it is in a cache, but a long batch comes from memory. Its
  // tiles then fetch their C ahead, and go down its columns, in the order of its addresses.
  const bool is_far = saturating_product(each.m() * each.n(), batch.count) > kFarBytes / kBytes<T>;
  const bool is_real_beta = imaginary(each.beta) == 0;
  if (is_far && is_real_beta && route.path == Path::kInPlace)
    return share_out(batch, demand, [&](const Product<T>& p) {
      DirectGemm<T> direct = direct_gemm(p, Walk::kDown);
      direct.prefetch_c = true;
      paths::in_place(context, direct, route.summation.form, route.summation.swapped);
    });
  if (route.path != Path::kBlocked || !is_real_beta)
    return share_out_inline(batch, demand, [&](const Product<T>& p) { multiply(context, p); });
  Plan plan = plan_for(shape_of(each, context), route.summation, whole ? 1 : kMostThreads);
  plan.prefetch_c |= is_far;
  // Products that share the threads share one crew too.
  with_crew(whole ? 0 : demand.cycles, [&] {
    share_out(batch, demand, [&](const Product<T>& p) { execute(context, p, plan); });
  });
}

void multiply_groups(Index count, Callback<Index, GroupCost&> cost_of,
                     Callback<Index, Index> multiply) {
  constexpr Index kMostRuns = 256, kSharesPerThread = 4;
  const auto cost = [&](Index group) {
    GroupCost found{};
    cost_of(group, found);
    return found;
  };
  const Partition runs = Partition::into({0, count}, kMostRuns, 1);
  Index firsts[kMostRuns], products = 0, cycles = 0;
  for (Index run = 0; run < runs.count(); ++run) {
    firsts[run] = products;
    for (Index group = runs[run].begin; group < runs[run].end; ++group) {
      const GroupCost own = cost(group);
      products += own.products;
      cycles = min(cycles + own.cycles, kSaturated / 2);
    }
  }
  with_crew(cycles, [&] {
    const Demand demand = demand_for(cycles);
    const Index longest_short = cycles / (kSharesPerThread * demand.threads);
    const auto take = [&](Index run, bool long_ones) {
      for (Index group = runs[run].begin, first = firsts[run]; group < runs[run].end; ++group) {
        const GroupCost own = cost(group);
        if ((own.cycles > longest_short) == long_ones) multiply(group, first);
        first += own.products;
      }
    };
    for_each_task(demand, runs.count(), [&](Index run) { take(run, /*long_ones=*/false); });
    for (Index run = 0; run < runs.count(); ++run) take(run, /*long_ones=*/true);
  });
}

#define KERF_INSTANTIATE(T) template void multiply_batch(const Context&, const Batch<T>&);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
