// Many products of one shape: planned once, and shared out among threads whole.
#pragma once

#include "driver/gemm/dispatch.h"

namespace kerf {

// Where each product's operand is: evenly spaced, or listed.
template <class T>
struct Addresses {
  T* first = nullptr;
  Index stride = 0;
  T* const* list = nullptr;

  T* operator[](Index index) const {
    return list != nullptr ? list[index] : first + index * stride;
  }
};

template <class T>
struct Batch {
  Product<T> each;  // Its addresses are ignored.
  Index count;
  Addresses<const T> a, b;
  Addresses<T> c;

  Batch by_columns() const {
    return each.c.by_columns() ? *this : Batch{each.transposed(), count, b, a, c};
  }
};

// C must be column-major.
template <class T>
void multiply_batch(const Context& context, const Batch<T>& batch);

template <class T>
Index cycles_for_each(const Context& context, Index m, Index n, Index k) {
  constexpr Index kCallCycles = 30;
  return cycles_for<T>(context, m, n, k) + kCallCycles;
}

// Several batches in one call, whose products are numbered through them all. Threads share out the
// short groups, and then take each long one together. multiply(group, first) does a group.
template <class Size, class Cycles, class Multiply>
void multiply_groups(Index count, Size size_of, Cycles cycles_of, Multiply multiply) {
  constexpr Index kMostRuns = 256, kSharesPerThread = 4;
  const Partition runs = Partition::into({0, count}, kMostRuns, 1);
  Index firsts[kMostRuns], products = 0, cycles = 0;
  for (Index run = 0; run < runs.count(); ++run) {
    firsts[run] = products;
    for (Index group = runs[run].begin; group < runs[run].end; ++group) {
      products += size_of(group);
      cycles = min(cycles + cycles_of(group), kSaturated / 2);
    }
  }
  with_crew(cycles, [&] {
    const Demand demand = demand_for(cycles);
    const Index longest_short = cycles / (kSharesPerThread * demand.threads);
    const auto take = [&](Index run, bool long_ones) {
      for (Index group = runs[run].begin, first = firsts[run]; group < runs[run].end; ++group) {
        if ((cycles_of(group) > longest_short) == long_ones) multiply(group, first);
        first += size_of(group);
      }
    };
    for_each_task(demand, runs.count(), [&](Index run) { take(run, /*long_ones=*/false); });
    for (Index run = 0; run < runs.count(); ++run) take(run, /*long_ones=*/true);
  });
}

}  // namespace kerf
