// With P = re(A) re(B), Q = im(A) im(B) and S = (re(A) + im(A)) (re(B) + im(B)),
//
//   A B = (P - Q) + i (S - P - Q).
//
// Each block of A and B is packed as those three real ones, for the real macrokernel.
#include "driver/level3/three_products.h"

#include "driver/context.h"
#include "driver/gemm/dispatch.h"
#include "driver/gemm/macrokernel.h"
#include "driver/gemm/nest.h"
#include "driver/gemm/planner/threading.h"
#include "driver/level1/vectors.h"
#include "driver/runtime/scratch.h"

namespace kerf {
namespace {

// The most rows and columns at once, and the widths of their panels.
struct Blocks {
  Index mc, nc, mr, nr;
};

// Tiles for the loops of nest.h. Their rows and depths count complex numbers.
template <class R>
class ThreeProductTiles {
 public:
  using T = Complex<R>;

  // Three real blocks of one size, so many numbers apart.
  struct Three {
    Block<R> first;
    Index apart;

    Block<R> operator[](Index which) const {
      return {{first.view.data + which * apart, 1, first.view.column_stride}, first.width};
    }
  };

  ThreeProductTiles(const Context& context, const Product<T>& p, Blocks blocks, R* sums)
      : context_(context), p_(p), blocks_(blocks), sums_(sums) {}

  Three a_block(Range rows, Range depth, R* space) const {
    return pack(p_.a.block(rows, depth), blocks_.mr, space);
  }
  Three b_block(Range columns, Range depth, R* space) const {
    return pack(p_.b.block(depth, columns).transposed(), blocks_.nr, space);
  }

  void multiply(const Part<R>& part, const Three& a, const Three& b) const {
    static constexpr Plan kDown{.walk = Walk::kDown};
    const Index m = part.rows.size(), n = part.columns.size();
    for (Index which = 0; which < 3; ++which)
      multiply_block<R>(
          {m, n, part.depth.size(), 1, 0, a[which], b[which], {sums_ + which * m * n, 1, m}}, kDown,
          context_.gemm<R>());
    context_.gemm<T>().merge_three(sums_, m, n, p_.alpha, part.beta,
                                   &p_.c(part.rows.begin, part.columns.begin), p_.c.ld);
  }

 private:
  // A width of 1 stands for a lone row, which needs no panels.
  Three pack(const Matrix<const T>& x, Index width, R* space) const {
    const Index panel = width * x.columns, apart = ceil_div(x.rows, width) * panel;
    R* re = space;
    for (Index top = 0; top < x.rows; top += width, re += panel) {
      R *const im = re + apart, *const sum = im + apart;
      const Index height = min(width, x.rows - top);
      // Idle rows are added too.
      if (height < width)
        for (R* const numbers : {re, im}) scale_by_beta<R>(context_, 0, {numbers, panel});
      context_.copies<T>().split(x.view().from(top, 0), height, x.columns, x.conjugated,
                                 {re, im, width});
      context_.vectors<R>().copy(panel, re, sum);
      context_.vectors<R>().axpy(panel, 1, im, sum);
    }
    return {{{space, 1, width}, width == 1 ? 0 : width}, apart};
  }

  const Context& context_;
  const Product<T>& p_;
  Blocks blocks_;
  R* sums_;
};

Index numbers_for(Blocks blocks, Index kc) {
  return 3 * ((blocks.mc + blocks.nc) * kc + blocks.mc * blocks.nc);
}

template <class R>
void multiply_region(const Context& context, const Product<Complex<R>>& p, Range rows,
                     Range columns, Blocks blocks, R* space) {
  const Index kc = context.gemm<R>().blocking.kc;
  R *const b_space = space + 3 * blocks.mc * kc, *const sums = b_space + 3 * blocks.nc * kc;
  const ThreeProductTiles<R> tiles(context, p, blocks, sums);
  for (const Range own : Partition::by(columns, blocks.nc, blocks.nr))
    multiply_by_blocks<ThreeProductTiles<R>, R>(
        tiles, {.rows = rows, .columns = own, .depth = {0, p.k()}, .beta = p.real_beta()},
        Partition::by({0, p.k()}, kc, kDepthUnit), Partition::by(rows, blocks.mc, blocks.mr), space,
        b_space);
}

// Short of memory, it goes an element at a time, with the same bits.
template <class R>
[[gnu::noinline]] void multiply_on_stack(const Context& context, const Product<Complex<R>>& p,
                                         Range rows, Range columns) {
  StackBuffer<R> space;
  multiply_region(context, p, rows, columns, {1, 1, 1, 1}, space.data);
}

}  // namespace

template <class R>
void multiply_by_three_products(const Context& context, const Product<Complex<R>>& p) {
  const Blocking& blocking = context.gemm<R>().blocking;
  // Each kc is one term of a running sum in C, which must not grow long.
  if (min(min(p.m(), p.n()), p.k()) < context.tuning.three_products_order || p.only_scales() ||
      p.k() > kTermsInARun * blocking.kc)
    return multiply_by_route(context, p);
  if (imaginary(p.beta) != 0) paths::scale(context, p);
  const Index line_bytes = blocking.kc * kBytes<R>;
  const Index mc = caches().l2 / 16 * context.tuning.block_l2_sixteenths / line_bytes;
  const Index nc = context.tuning.three_products_b_bytes / 3 / line_bytes;
  const Blocks blocks{round_up(min(mc, p.m()), blocking.mr), round_up(min(nc, p.n()), blocking.nr),
                      blocking.mr, blocking.nr};
  const Demand demand = demand_for(cycles_for<R>(context, p.m(), p.n(), 3 * p.k()));
  const Regions regions = square_regions(p.m(), p.n(), demand.threads, blocking);
  for_each_task(demand, regions.count(), [&](Index region) {
    const Range rows = regions.rows_of(region), columns = regions.columns_of(region);
    const Scratch scratch(numbers_for(blocks, blocking.kc) * kBytes<R>);
    if (scratch.data<R>() == nullptr) return multiply_on_stack(context, p, rows, columns);
    multiply_region(context, p, rows, columns, blocks, scratch.data<R>());
  });
}

template void multiply_by_three_products(const Context&, const Product<Complex<float>>&);
template void multiply_by_three_products(const Context&, const Product<Complex<double>>&);

}  // namespace kerf
