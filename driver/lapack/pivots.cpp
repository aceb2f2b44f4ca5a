#include "driver/lapack/pivots.h"

#include "driver/level1/vectors.h"
#include "driver/partition.h"
#include "driver/runtime/crew.h"
#include "kernel/unrolling.h"

namespace kerf {
namespace {

constexpr int kColumnsAtOnce = 4;

// As bytes, since the compiler would move the parts of a complex number one by one.
template <class T>
KERF_INLINE void exchange_whole(T* x, T* y) {
  char kept[sizeof(T)];
  __builtin_memcpy(kept, x, sizeof(T));
  __builtin_memcpy(static_cast<void*>(x), y, sizeof(T));
  __builtin_memcpy(static_cast<void*>(y), kept, sizeof(T));
}

// A few columns get all their exchanges at once, while they are in the cache. The pivots' rows are
// scattered, so those of the next few are fetched meanwhile.
template <class T, int kColumns, bool kPrefetches>
void exchange_in_columns(T* a, Index ld, const Pivots pivots, Index row, Index step, Index count) {
  for (; count > 0; --count, row += step) {
    const Index other = pivots[row];
    if (other == row) continue;
    KERF_UNROLL
    for (int j = 0; j < kColumns; ++j) {
      if constexpr (kPrefetches) __builtin_prefetch(a + (j + kColumns) * ld + other);
      exchange_whole(a + j * ld + row, a + j * ld + other);
    }
  }
}

template <class T>
KERF_INLINE void swap_rows(const Context& context, const Matrix<T>& a, const Pivots pivots,
                           Index row, Index step, Index count) {
  for (; count > 0; --count, row += step)
    if (pivots[row] != row) swap(context, a.row(row), a.row(pivots[row]));
}

}  // namespace

template <class T>
void exchange_rows(const Context& context, const Matrix<T>& a, const Pivots& pivots, Range rows,
                   Direction direction) {
  const Index step = direction == Direction::kForward ? 1 : -1, count = rows.size();
  const Index first = step > 0 ? rows.begin : rows.end - 1;
  constexpr Index kLongestCachedColumnBytes = 3072;
  const bool is_large = a.ld * kBytes<T> > kLongestCachedColumnBytes;
  // If L1 holds many columns, or each has few exchanges, the loop along a row should be innermost.
  constexpr Index kLeastSwapped = 16, kSwappedBytes = 16 << 10;
  // As in the reference, laswp takes any leading dimension, even 0.
  const Index column_bytes =
      min(max(a.ld, 1) * kBytes<T>, count <= 2 ? 4 * kCacheLine : kSwappedBytes);
  const auto in = [&](Range columns) {
    if (!a.by_columns())
      return swap_rows(context, a.columns_in(columns), pivots, first, step, count);
    if (columns.size() >= kLeastSwapped && 2 * kLeastSwapped * column_bytes <= kSwappedBytes) {
      for (const Range block : Partition::by(columns, kSwappedBytes / column_bytes, 1))
        swap_rows(context, a.columns_in(block), pivots, first, step, count);
      return;
    }
    Index j = columns.begin;
    for (; is_large && j + 2 * kColumnsAtOnce <= columns.end; j += kColumnsAtOnce)
      exchange_in_columns<T, kColumnsAtOnce, true>(&a(0, j), a.ld, pivots, first, step, count);
    for (; j + kColumnsAtOnce <= columns.end; j += kColumnsAtOnce)
      exchange_in_columns<T, kColumnsAtOnce, false>(&a(0, j), a.ld, pivots, first, step, count);
    for (; j < columns.end; ++j)
      exchange_in_columns<T, 1, false>(&a(0, j), a.ld, pivots, first, step, count);
  };
  constexpr Index kCyclesPerExchange = 2, kLeastWorthSharing = 8192;
  const Index exchanges = saturating_product(count, a.columns);
  if (exchanges < kLeastWorthSharing) return in({0, a.columns});
  const Demand demand = demand_for(saturating_product(exchanges, kCyclesPerExchange));
  const Partition shares = Partition::into({0, a.columns}, demand.threads, a.by_columns() ? 8 : 64);
  for_each_task(demand, shares.count(), [&](Index share) { in(shares[share]); });
}

#define KERF_INSTANTIATE(T) \
  template void exchange_rows(const Context&, const Matrix<T>&, const Pivots&, Range, Direction);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
