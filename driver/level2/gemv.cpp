#include <utility>

#include "driver/level2/blocks.h"
#include "driver/level2/level2.h"

namespace kerf {
namespace {

// y += alpha * A * x. Threads divide y, and each of its elements sees the same operations however
// many they are. That holds only in a rectangle: in a band it depends on where the cuts fall.
template <class T>
[[gnu::noinline]] void gemv_n_by_rows(const Context& context, T alpha, const Banded<const T>& a,
                                      bool conjugated, Strided<const T> x, Strided<T> y) {
  const Demand demand = a.is_rectangle() ? demand_for_traffic(bytes_in(a)) : Demand{1, 0};
  // Threads with less than a few cache lines of each column would fetch one another's. Nor may a
  // part be as short as one tile, which the kernel sums in another order.
  const Partition parts = Partition::into(
      {0, a.m}, min(demand.threads, max(1, a.m * kBytes<T> / (8 * kCacheLine))), kBlockUnit);
  for_each_task(demand, parts.count(), [=, &context](Index part, int) {
    for (const Range rows : blocks_of<T>(parts[part], y.stride != 1)) {
      Contiguous<T> own(y, rows);
      context.vectors<T>().gemv_n(a.block(rows, {0, a.n}), conjugated, alpha, x, own.data());
    }
  });
}

template <class T>
KERF_INLINE void gemv_n(const Context& context, T alpha, const Banded<const T>& a, bool conjugated,
                        Strided<const T> x, Strided<T> y) {
  const Index slices =
      a.is_rectangle() && y.stride == 1 && a.m <= kLongestSums<T> ? slices_of(a) : 1;
  if (slices == 1) return gemv_n_by_rows(context, alpha, a, conjugated, x, y);
  const Partition columns = Partition::into({0, a.n}, slices, 8);
  add_slices<T>(context, bytes_in(a), slices, {y.data, a.m}, [=, &context](Index slice, T* sums) {
    context.vectors<T>().gemv_n(a.block({0, a.m}, columns[slice]), conjugated, alpha,
                                x.from(columns[slice].begin), sums);
  });
}

// y = alpha * transpose(A) * x + beta * y. Threads divide the columns.
template <class T>
[[gnu::noinline]] void gemv_t(const Context& context, T alpha, const Banded<const T>& a,
                              bool conjugated, Strided<const T> x, T beta, Strided<T> y) {
  const Partition blocks = blocks_of<T>({0, a.m}, x.stride != 1);
  if (blocks.count() > 1)
    scale_by_beta<T>(context, std::exchange(beta, 1), {y.data, a.n, y.stride});
  for (const Range rows : blocks) {
    Contiguous<const T> own(x, rows);
    const Range columns =
        blocks.count() > 1 ? a.block(rows, {0, a.n}).columns_with_rows() : Range{0, a.n};
    if (columns.size() <= 0) continue;
    const Banded<const T> block = a.block(rows, columns);
    const auto work = [=, &context, input = own.data()](Range part) {
      context.vectors<T>().gemv_t(block.block({0, block.m}, part), conjugated, alpha, input, beta,
                                  y.from(columns.begin + part.begin));
    };
    block.is_rectangle() ? in_column_parts(block, 1, work) : work({0, block.n});
  }
}

}  // namespace

template <class T>
void gemv_in_blocks(const Context& context, T alpha, const BandMatrix<const T>& a,
                    Strided<const T> x, T beta, Strided<T> y) {
  if (!a.by_columns() && alpha != T(0))
    return gemv_t(context, alpha, a.stored, a.conjugated, x, beta, y);
  scale_by_beta<T>(context, beta, {y.data, a.rows(), y.stride});
  if (alpha != T(0)) gemv_n(context, alpha, a.stored, a.conjugated, x, y);
}

#define KERF_INSTANTIATE(T)                                                                        \
  template void gemv_in_blocks(const Context&, T, const BandMatrix<const T>&, Strided<const T>, T, \
                               Strided<T>);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
