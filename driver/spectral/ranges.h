// Loops whose rows, columns or roots are independent, so that threads may cut them anywhere.
#pragma once

#include "driver/matrix.h"
#include "driver/partition.h"
#include "driver/runtime/crew.h"

namespace kerf {

// Calls work(part) to cover a range, which takes so many cycles. Parts begin at multiples of `unit`.
[[gnu::noinline]] inline void for_each_range(Range whole, Index unit, Index cycles,
                                             Callback<Range> work) {
  if (cycles < kCyclesWorthSharing) return work(whole);
  const Demand demand = demand_for(cycles);
  const Partition parts = Partition::into(whole, demand.threads, unit);
  for_each_task(demand, parts.count(), [&](Index part) { work(parts[part]); });
}

// Calls work(j) for each column of a matrix, of which it makes about a copy.
template <class T, class Work>
KERF_INLINE void for_each_column(const Matrix<T>& a, Work work) {
  for_each_range({0, a.columns}, kCacheLine / kBytes<T>,
                 2 * a.rows * a.columns * kBytes<T> / kBytesPerCycle, [&](Range columns) {
                   for (Index j = columns.begin; j < columns.end; ++j) work(j);
                 });
}

}  // namespace kerf
