// Updates of rank 1 and 2. Elements are independent, so threads divide the columns, or if those are
// few the rows.
#include "driver/level2/blocks.h"
#include "driver/level2/level2.h"

namespace kerf {

namespace {

template <class T>
[[gnu::noinline]] void ger_in_rows(const Context& context, const OuterProduct<T>* terms, int count,
                                   const Banded<T>& a, Range all) {
  const OuterProduct<T>&first = terms[0], &last = terms[count - 1];
  const bool copied =
      first.x.stride != 1 || last.x.stride != 1 || first.conjugate_x || last.conjugate_x;
  for (const Range rows : blocks_of<T>(all, copied)) {
    Contiguous<const T> x1(context, first.x.view(), rows, first.conjugate_x),
        x2(context, last.x.view(), count == 2 ? rows : Range{0, 0}, last.conjugate_x);
    const Banded<T> block = a.block(rows, {0, a.n});
    in_column_parts(block, 2, [&, x1 = x1.data(), x2 = x2.data()](Range columns) {
      const RankOne<T> both[] = {{first.alpha, x1, first.y.part(columns).view(), first.conjugate_y},
                                 {last.alpha, x2, last.y.part(columns).view(), last.conjugate_y}};
      context.vectors<T>().ger(block.block({0, block.m}, columns), both, count);
    });
  }
}

}  // namespace

template <class T>
void ger_in_blocks(const Context& context, const OuterProduct<T>* terms, int count,
                   const Banded<T>& a) {
  if (!a.is_rectangle() || a.m < context.tuning.ger_rows_aspect * a.n)
    return ger_in_rows(context, terms, count, a, {0, a.m});
  const Demand demand = demand_for_traffic(2 * bytes_in(a));
  const Partition parts = Partition::into({0, a.m}, demand.threads, 4 * kBlockUnit);
  for_each_task(demand, parts.count(),
                [&](Index part) { ger_in_rows(context, terms, count, a, parts[part]); });
}

#define KERF_INSTANTIATE(T) \
  template void ger_in_blocks(const Context&, const OuterProduct<T>*, int, const Banded<T>&);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
