// The threads of a driver, and its loops over independent rows, columns or roots, which they may cut
// anywhere.
#pragma once

#include "driver/lapack/lapack.h"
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

// The same for work that only moves so many bytes.
[[gnu::noinline]] inline void for_each_range_by_traffic(Range whole, Index unit, Index bytes,
                                                        Callback<Range> work) {
  if (bytes < kCyclesWorthSharing * kBytesPerCycle) return work(whole);
  for_each_range(whole, unit, bytes / kBytesPerCycle, work);
}

// Calls work(j) for each column of a matrix, of which it makes about a copy.
template <class T, class Work>
KERF_INLINE void for_each_column(const Matrix<T>& a, Work work) {
  for_each_range_by_traffic({0, a.columns}, kCacheLine / kBytes<T>,
                            2 * a.rows * a.columns * kBytes<T>, [&](Range columns) {
                              for (Index j = columns.begin; j < columns.end; ++j) work(j);
                            });
}

// with_crew, for a driver that reduces so many elements, and applies their reflectors to so many vectors.
template <class T, class Body>
KERF_INLINE Index with_spectral_crew(const Context& context, Index rows, Index columns,
                                     Index vectors, Body body) {
  constexpr Index kSizesAlone = 32;
  return with_crew((rows | columns | vectors) < kSizesAlone
                       ? 0
                       : max(cycles_of_reduction<T>(rows, columns),
                             cycles_for<T>(context, rows, columns, 8 * vectors)),
                   body);
}

}  // namespace kerf
