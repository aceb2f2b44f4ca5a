// Reflectors in the compact form of Schreiber and Van Loan, which gemm applies.
#include "driver/blas.h"
#include "driver/context.h"
#include "driver/lapack/householder.h"
#include "driver/lapack/lapack.h"
#include "driver/lapack/look_ahead.h"
#include "driver/lapack/square.h"
#include "driver/runtime/scratch.h"

namespace kerf {
namespace {

// C -= W, in any two layouts.
template <class T>
void subtract(const Context& context, const Matrix<T>& w, const Matrix<T>& c) {
  if (!c.by_columns()) return subtract(context, w.transposed(), c.transposed());
  for (Index j = 0; j < c.columns; ++j) {
    if (w.by_columns()) {
      axpy(context, -1, parts_of(w.column(j)), parts_of(c.column(j)));
    } else {
      for (Index i = 0; i < c.rows; ++i) c(i, j) = c(i, j) - w(i, j);
    }
  }
}

template <class T>
Matrix<T> workspace_for(const BlockReflector<T>& h, const Matrix<T>& c, T* data) {
  const Index count = h.t.order();
  return {data, count, c.columns, c.by_columns() ? count : c.columns, c.layout};
}

// The stack holds T already, and will hold a product's buffers, so W gets only so many columns.
template <class T>
constexpr Index kColumnsOnStack = sizeof(T) == sizeof(float) ? 32 : 16;

template <class T>
[[gnu::noinline]] void reflect_on_stack(const Context& context, const BlockReflector<T>& h,
                                        const Matrix<T>& c, Index unit) {
  alignas(kCacheLine) T space[Square<T>::kLargestOrder * kColumnsOnStack<T>];
  const Panels blocks{c.columns, unit};
  for (Index block = 0; block < blocks.count(); ++block) {
    const Matrix<T> own = c.columns_in(blocks[block]);
    reflect(context, h, own, workspace_for(h, own, space), unit);
  }
}

}  // namespace

// (I - V T V') (I - tau v v') = I - [V v] [T  -tau * T * V' v] [V v]'
//                                         [    tau           ]
template <class T>
BlockReflector<T> gather_into_block(const Context& context, const Reflectors<T>& q,
                                    const Matrix<T>& t) {
  const BlockReflector<T> h = as_block(q, t);
  for (Index j = 0; j < t.columns; ++j)
    for (Index i = 0; i < t.rows; ++i)
      t(i, j) = i > j ? conjugate(q.v(i, j), q.v.conjugated) : T(i == j);
  trmm(context, h.triangle.adjoint(), t);
  // Only the upper triangle is wanted, but herk would take too much of a stack that holds T.
  if (t.rows <= Square<T>::kLargestOrder) {
    gemm(context, 1, h.rest.adjoint(), h.rest, 1, t);
  } else {
    herk(context, 1, h.rest.adjoint(), 1, upper(t));
  }
  for (Index j = 0; j < t.columns; ++j) {
    const Vector<T> above = t.column(j).part({0, j});
    t(j, j) = q.tau_of(j);
    scale_by_beta(context, -t(j, j), above);
    trxv(context, Operation::kMultiply, upper(t).diagonal_block({0, j}), above);
  }
  return h;
}

// W = T * adjoint(V) * C, and C -= V * W. How trmm rounds depends on its shape, so it is given
// `unit` columns at a time.
template <class T>
void reflect(const Context& context, const BlockReflector<T>& h, const Matrix<T>& c,
             const Matrix<T>& w, Index unit, Index zero_rows) {
  const bool on_top = h.triangle.uplo == Uplo::kLower;
  const Index cut = on_top ? w.rows : h.rest.rows;
  const Range top{0, cut}, bottom{cut, c.rows - zero_rows};
  const Matrix<T> c1 = c.rows_in(on_top ? top : bottom), c2 = c.rows_in(on_top ? bottom : top);
  const Matrix<const T> v2 = h.rest.rows_in({0, c2.rows});
  const Panels blocks{c.columns, unit};
  const auto multiply_w = [&](const Triangle<const T>& by) {
    for (Index block = 0; block < blocks.count(); ++block)
      trmm(context, by, w.columns_in(blocks[block]));
  };
  copy(context, c1, w);
  multiply_w(h.triangle.adjoint());
  if (c.by_columns() && w.by_columns() && is_tall_panel<T>(context.tuning, c.rows)) {
    // A square's route cuts the long sums into slices, which threads can share.
    multiply_as_part<T>(context, {1, v2.adjoint(), c2, 1, w}, w.rows, max(w.rows, 2));
  } else {
    gemm_part(context, 1, v2.adjoint(), c2, 1, w);
  }
  multiply_w(h.t);
  gemm_part(context, -1, v2, w, 1, c2);
  if (zero_rows != 0)
    gemm_part(context, -1, h.rest.rows_in({v2.rows, h.rest.rows}), w, 0,
              c.rows_in({bottom.end, c.rows}));
  multiply_w(h.triangle);
  subtract(context, w, c1);
}

template <class T>
void reflect_as_block(const Context& context, const Reflectors<T>& q, const Matrix<T>& c) {
  const Square<T> t(q.count(), 0);
  reflect(context, gather_into_block(context, q, t.matrix), c);
}

// C is taken in parts that stay in the cache from the first product to the second.
template <class T>
void reflect(const Context& context, const BlockReflector<T>& h, const Matrix<T>& c) {
  constexpr Index kLeastBlocks = 4, kMostColumns = 4096;
  const Index block = reflectors_in_a_block<T>(context), unit = min(block, kColumnsOnStack<T>);
  const Demand demand = demand_for(cycles_for<T>(context, c.rows, c.columns, 2 * h.t.order()));
  const Index cached = max(caches().l2 / 2 / (c.rows * kBytes<T>), kLeastBlocks * block);
  const Index fitting = ceil_div(c.columns, min(cached, kMostColumns));
  // If C is tall or one block wide, threads share each product, rather than each pack all of V.
  const int sharers =
      c.columns <= block || is_tall_panel<T>(context.tuning, c.rows) ? 1 : demand.threads;
  const Index parts = round_up(fitting, helpers_come_late() && sharers > 1 ? 2 * sharers : sharers);
  const Partition shares =
      Partition::into({0, c.columns}, parts, c.columns < parts * block ? unit : block);
  const auto finish = [&](Index share) {
    const Matrix<T> own = c.columns_in(shares[share]);
    if (own.columns > unit) {
      const Scratch scratch(h.t.order() * own.columns * kBytes<T>);
      if (T* space = scratch.data<T>())
        return reflect(context, h, own, workspace_for(h, own, space), unit);
    }
    reflect_on_stack(context, h, own, unit);
  };
  with_crew(demand.cycles, [&] {
    for_each_task({sharers, demand.cycles}, shares.count(), finish);
  });
}

#define KERF_INSTANTIATE(T)                                                               \
  template BlockReflector<T> gather_into_block(const Context&, const Reflectors<T>&,      \
                                               const Matrix<T>&);                         \
  template void reflect(const Context&, const BlockReflector<T>&, const Matrix<T>&);      \
  template void reflect_as_block(const Context&, const Reflectors<T>&, const Matrix<T>&); \
  template void reflect(const Context&, const BlockReflector<T>&, const Matrix<T>&,       \
                        const Matrix<T>&, Index, Index);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
