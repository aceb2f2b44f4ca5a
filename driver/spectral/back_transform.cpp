#include "driver/spectral/back_transform.h"

#include "driver/blas.h"
#include "driver/lapack/lapack.h"
#include "driver/spectral/ranges.h"

namespace kerf {
namespace {

// Threads may cut C at multiples of this, which are whole tiles in every set.
constexpr Index kColumnUnit = 48;

// The reflectors in a block, or 0 to leave them to `reflect`, whose blocks must fit the stack. Larger
// ones pass over C less often, but take longer to gather.
template <class T>
Index block_for(const Context& context, Index rows, Index count, Index columns) {
  if (count * kParts<T> < context.tuning.one_block_columns) return 0;
  const Index most = context.tuning.wide_reflector_block / kParts<T>;
  // A single block finds nothing but zeros below its own rows.
  if (count <= 2 * most && rows >= context.tuning.one_block_aspect * count) return count;
  const Index block =
      min(most, round_down(min(count, columns) / context.tuning.columns_per_reflector, 8));
  return block > reflectors_in_a_block<T>(context) ? block : 0;
}

}  // namespace

template <class T>
Index bytes_to_transform_back(const Context& context, Index rows, Index count, Index columns) {
  const Index block = block_for<T>(context, rows, count, columns);
  if (block == 0) return 0;
  return Room::bytes_for<T>(block, count) +
         max(Room::bytes_for<T>(block, columns), Room::bytes_for<T>(columns, block));
}

template <class T>
void transform_back(const Context& context, const Reflectors<T>& q, const Matrix<T>& c,
                    Index filled, Room room) {
  const Index block = block_for<T>(context, q.v.rows, q.count(), c.columns);
  if (c.rows > filled && (block == 0 || c.columns > filled)) {
    scale_by_beta(context, 0, c.rows_in({filled, c.rows}));
    scale_by_beta(context, 0, c.block({0, filled}, {filled, c.columns}));
    for (Index j = filled; j < c.columns; ++j) c(j, j) = 1;
    filled = c.rows;
  }
  const Index skipped = c.rows - q.v.rows;
  if (block == 0) return reflect(context, q, c.rows_in({skipped, c.rows}));

  const Matrix<T> factors = room.take<T>(block, q.count());
  const Matrix<T> w =
      c.by_columns() ? room.take<T>(block, c.columns) : room.take<T>(c.columns, block).transposed();
  const Partition parts = Partition::by({0, q.count()}, block, 8);
  const auto factor_of = [&](Range part) { return factors.block({0, part.size()}, part); };
  for_each_task(
      demand_for(cycles_for<T>(context, c.rows, q.count(), block)), parts.count(),
      [&](Index at) { gather_into_block(context, q.part(parts[at]), factor_of(parts[at])); });
  const auto reflect_columns = [&](Range columns) {
    for (Index at = parts.count() - 1; at >= 0; --at) {
      const Range part = parts[at];
      reflect(context, as_block(q.part(part), factor_of(part)),
              c.block({skipped + part.begin, c.rows}, columns), w.block({0, part.size()}, columns),
              kColumnUnit, part.end == q.count() ? c.rows - filled : 0);
    }
  };
  // If C is tall, threads share each product, rather than each pack all the reflectors.
  if (c.rows > 2 * c.columns) return reflect_columns({0, c.columns});
  for_each_range({0, c.columns}, kColumnUnit, cycles_for<T>(context, c.rows, c.columns, q.count()),
                 reflect_columns);
}

template <class T>
void form_in_place(const Context& context, const Reflectors<T>& q, const Matrix<T>& c) {
  const Index skipped = c.rows - q.v.rows;
  const Matrix<T> rest = c.split(skipped).a22;
  // From the last, as each may move to the place of the next.
  for (Index j = q.count() - 1; j >= 0; --j)
    for (Index i = j + 1; i < rest.rows; ++i) rest(i, j) = q.v(i, j);
  for (Index i = 0; skipped != 0 && i < c.rows; ++i) c(i, 0) = c(0, i) = i == 0 ? 1 : 0;
  orgqr<T>(context, {rest.columns_in({0, q.count()}), q.tau, q.tau_conjugated}, rest);
}

#define KERF_INSTANTIATE(T)                                                                   \
  template Index bytes_to_transform_back<T>(const Context&, Index, Index, Index);             \
  template void transform_back(const Context&, const Reflectors<T>&, const Matrix<T>&, Index, \
                               Room);                                                         \
  template void form_in_place(const Context&, const Reflectors<T>&, const Matrix<T>&);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
