#include "driver/gemm/dispatch.h"

#include "driver/gemm/engine.h"
#include "driver/gemm/macrokernel.h"
#include "driver/gemm/strips.h"
#include "driver/gemm/symmetric_operand.h"
#include "driver/level2/blocks.h"
#include "driver/level2/level2.h"
#include "driver/runtime/invariant.h"

namespace kerf {
// No path is inlined, or one would carry another's buffer on its stack.
namespace paths {

constexpr Plan kDirect{};

template <class T>
[[gnu::noinline]] void scale_columns(const Context& context, const Product<T>& p, Range columns) {
  // Short columns would each cost a call, so a strip of them is taken by rows.
  if (p.uplo == Uplo::kAll && p.m() < min(p.n(), 8)) {
    for (const Range strip : Partition::by(columns, 64, 1))
      for (Index i = 0; i < p.m(); ++i) scale_by_beta(context, p.beta, p.c.row(i).part(strip));
    return;
  }
  for (Index j = columns.begin; j < columns.end; ++j) {
    const Vector<T> column = p.c.column(j).part(TriangleMask{p.uplo}.rows_of(j, p.m()));
    // scal is the same where beta is not 0 and mixes the parts, and gets to its kernel sooner.
    const bool is_scal = kIsComplex<T> ? imaginary(p.beta) != 0 : p.beta != T(0);
    is_scal ? scal(context, p.beta, column) : scale_by_beta(context, p.beta, column);
  }
}

template <class T>
void scale(const Context& context, const Product<T>& p) {
  if (p.c.empty() || p.beta == T(1)) return;
  if (p.uplo == Uplo::kAll && p.c.ld == p.m())
    return scale_by_beta<T>(context, p.beta, {p.c.data, p.m() * p.n()});
  const Demand demand = demand_for_traffic(2 * p.m() * p.n() * kBytes<T>);
  // A few long columns are each divided instead.
  if (demand.threads == 1 || p.n() < demand.threads) return scale_columns(context, p, {0, p.n()});
  const Partition parts = Partition::into({0, p.n()}, 4 * demand.threads, 1);
  for_each_task(demand, parts.count(), [&](Index part) { scale_columns(context, p, parts[part]); });
}

// For a single column of C, with x as its B. Alpha multiplies the finished sums.
template <class T>
[[gnu::noinline]] void gemv_then_scale(const Context& context, const Product<T>& p,
                                       Strided<const T> x) {
  const Partition blocks = blocks_of<T>({0, p.m()}, /*copied=*/true);
  for_each_task(demand_for_traffic(p.m() * p.k() * kBytes<T>), blocks.count(), [&](Index block) {
    alignas(kCacheLine) T sums[kCopiedBlock<T>];
    const Vector<T> y = p.c.column(0).part(blocks[block]);
    gemv_in_blocks<T>(context, 1, p.a.rows_in(blocks[block]), x, 0, {sums, 1});
    scale_by_beta(context, p.beta, y);
    axpy<T>(context, p.alpha, {sums, y.size}, y);
  });
}

template <class T>
[[gnu::noinline]] void gemv(const Context& context, const Product<T>& p) {
  // Not gemv itself, whose shortcut depends on the strides of x and y.
  const Product<T> q = is_column(p) ? p : p.transposed();
  Strided<const T> x = q.b.column(0).view();
  [[maybe_unused]] T conjugates[kIsComplex<T> ? kLongestConjugated : 1];
  if (kIsComplex<T> && q.b.conjugated) {
    for (Index l = 0; l < q.k(); ++l) conjugates[l] = conjugate(x[l]);
    x = {conjugates, 1};
  }
  // Here gemv would multiply A by alpha first. The reference never does, and it could go out of range.
  if (!is_column(p) && q.a.by_columns() && q.alpha != T(1) && q.alpha != T(-1))
    return gemv_then_scale(context, q, x);
  gemv_in_blocks<T>(context, q.alpha, q.a, x, q.beta, q.c.column(0).view());
}

// Scales each column of C in the pass that adds to it.
template <class T>
[[gnu::noinline]] void scale_and_update(const Context& context, const Product<T>& p) {
  for (const Range rows : blocks_of<T>({0, p.m()}, /*copied=*/true)) {
    Contiguous<const T> x(context, p.a.column(0).view(), rows, p.a.conjugated);
    in_column_parts(BandMatrix<T>(p.c.rows_in(rows)).stored, 2, [&](Range columns) {
      for (Index j = columns.begin; j < columns.end; ++j)
        context.vectors<T>().axpby(rows.size(),
                                   scaled(p.alpha, conjugate(p.b(0, j), p.b.conjugated)), x.data(),
                                   p.beta, &p.c(rows.begin, j));
    });
  }
}

template <class T>
[[gnu::noinline]] void ger(const Context& context, const Product<T>& p) {
  if constexpr (kIsComplex<T>)
    if (imaginary(p.beta) != 0 || p.beta == T(0)) return scale_and_update(context, p);
  const OuterProduct<T> term{.alpha = p.alpha,
                             .x = p.a.column(0),
                             .conjugate_x = p.a.conjugated,
                             .y = p.b.row(0),
                             .conjugate_y = p.b.conjugated,
                             .skips_zeros = false};
  scale(context, p);
  ger_in_blocks(context, &term, 1, BandMatrix<T>(p.c).stored);
}

// The rows of C are the points unless they are few. No bit depends on that.
template <class T>
[[gnu::noinline]] void points(const Context& context, const DirectGemm<T>& p) {
  if (p.m > min(p.n, kMostJoined<T>)) return map_points(context, p);
  map_points(context, p.transposed());
}

// Threads divide the longer side of C. No tile's bits depend on its size.
template <class T>
void in_place_on_threads(const Context& context, const DirectGemm<T>& p, Form form, bool swapped) {
  const Demand demand = demand_for(cycles_for<T>(context, p.m, p.n, p.k));
  if (demand.threads == 1) return call_direct_kernel(context, p, form, swapped);
  const bool down = p.m > 4 * p.n;
  const Partition parts = down ? Partition::into({0, p.m}, demand.threads, 2 * lanes_of<T>(context))
                               : Partition::into({0, p.n}, demand.threads, 4);
  for_each_task(demand, parts.count(), [=, &context](Index index) {
    const Range rows = down ? parts[index] : Range{0, p.m},
                columns = down ? Range{0, p.n} : parts[index];
    DirectGemm<T> part = p;
    part.m = rows.size();
    part.n = columns.size();
    part.a = p.a.from(rows.begin, 0);
    part.b = p.b.from(0, columns.begin);
    part.c = p.c.from(rows.begin, columns.begin);
    call_direct_kernel(context, part, form, swapped);
  });
}

template <class T>
[[gnu::noinline]] void copy_a(const Context& context, const DirectGemm<T>& p, Form form,
                              bool swapped) {
  // A single column may be contiguous in either layout.
  if (form == Form::kOuter && p.k == 1 && p.a.row_stride == 1) return context.gemm<T>().outer(p);
  StackBuffer<T> buffer;
  View<const T> a;
  if (form == Form::kOuter) {
    a = {buffer.data, 1, one_panel_width(p.m, lanes_of<T>(context))};
    context.copies<T>().copy(p.a, p.m, p.k, buffer.data, a.column_stride);
  } else {
    a = {buffer.data, line_stride(p.k, kBytes<T>), 1};
    context.copies<T>().copy(p.a.transposed(), p.k, p.m, buffer.data, a.row_stride);
  }
  DirectGemm<T> copied = p.copy();
  copied.a = a;
  in_place(context, copied, form, swapped);
}

template <class T>
[[gnu::noinline]] void swapped(const Context& context, const DirectGemm<T>& p) {
  constexpr Index kLd = kStackBytes / kBytes<T> / kMostSwappedRows;
  StackBuffer<T> buffer;
  DirectGemm<T> block = p.transposed();
  if (block.c.row_stride == 1) return context.gemm<T>().outer(block);  // C is one dense row.
  for (Index j = 0; j < p.n; j += kLd) {
    block.m = min(kLd, p.n - j);
    block.a = p.b.from(0, j).transposed();
    block.c = {buffer.data, 1, round_up(block.m, kCacheLine / kBytes<T>)};
    if (p.beta != T(0))
      context.copies<T>().copy(p.c.from(0, j).transposed().read_only(), block.m, p.m, buffer.data,
                               block.c.column_stride);
    context.gemm<T>().outer(block);
    context.copies<T>().copy(block.c.transposed().read_only(), p.m, block.m, p.c.at(0, j),
                             p.c.column_stride);
  }
}

template <class T>
[[gnu::noinline]] void square(const Context& context, const Product<T>& p) {
  constexpr Index kLd = kLargestSquareOfC<T>;
  alignas(kCacheLine) T sums[kLd * kLd];
  const Matrix<T> square{sums, p.n(), p.n(), kLd};
  const T factor = p.rest_of_alpha();
  without_stray_flags(
      [&] {
        multiply<T>(context, {factor, p.a, p.b, 0, square});
      },
      [&] {
        // For the flags alone: these sums could round otherwise than the square's.
        T column[kLd];
        for (Index j = 0; j < p.n(); ++j) {
          const Range rows = p.mask().rows_of(j, p.n());
          multiply_in_any_layout<T>(context, {factor,
                                              p.a.rows_in(rows),
                                              p.b.columns_in({j, j + 1}),
                                              0,
                                              {column, rows.size(), 1, kLd}});
        }
      });
  context.gemm<Real<T>>().merge(parts_of(square).read_only(), p.real_m(), p.n(), p.real_alpha(),
                                p.real_beta(), p.real_c(), p.mask());
}

// They have no crew, whose threads would report a square's stray flags too late to be taken back.
template <class T>
[[gnu::noinline]] void strips(const Context& context, const Product<T>& p) {
  constexpr Index kWidth = 8;
  multiply_in_strips<T>(context, {p.alpha, p.a, p.b, p.real_beta(), p.c, p.uplo},
                        Partition::by({0, p.n()}, kWidth, lanes_of<T>(context)), square<T>);
}

template <class T>
[[gnu::noinline]] void on_stack(const Context& context, const Product<T>& p) {
  using R = Real<T>;
  const Shape s = shape_of(p, context);
  const auto packing = [](Index size) { return size != 0 ? Packing::kOnePanel : Packing::kNone; };
  StackBuffer<R> buffer;
  multiply_within_mask<R>(
      {s.m, s.n, s.k, p.real_alpha(), p.real_beta(),
       fetch_a(context, p, packing(whole_a_size(s)), {0, s.m}, {0, s.k}, buffer.data),
       fetch_b(context, p, packing(whole_b_size(s)), {0, s.n}, {0, s.k},
               buffer.data + whole_a_size(s)),
       p.real_c()},
      p.mask(), kDirect, context.gemm<R>());
}

template <class T>
void blocked(const Context& context, const Product<T>& p, Summation summation) {
  execute(context, p, plan_for(shape_of(p, context), summation));
}

}  // namespace paths

template <class T>
KERF_INLINE void follow(const Context& context, const Product<T>& p, const Route& route) {
  const auto& [path, summation, walk] = route;
  if (path == Path::kScale) return paths::scale(context, p);
  if (path == Path::kGemv) return paths::gemv(context, p);
  if (path == Path::kGer) return paths::ger(context, p);
  if (imaginary(p.beta) != 0) paths::scale(context, p);
  if (path == Path::kSums) return sum_over_points(context, direct_gemm(p), Summing::kParted);
  if (path == Path::kHalves) return multiply_symmetric_in_place(context, p);
  if (path == Path::kPoints) return paths::points(context, direct_gemm(p));
  if (path == Path::kInPlace)
    return paths::in_place(context, direct_gemm(p, walk), summation.form, summation.swapped);
  if (path == Path::kCopyA)
    return paths::copy_a(context, direct_gemm(p), summation.form, summation.swapped);
  if (path == Path::kSwapped) return paths::swapped(context, direct_gemm(p));
  if (path == Path::kSquare) return paths::square(context, p);
  if constexpr (kIsComplex<T>)
    if (path == Path::kStrips) return paths::strips(context, p);
  if (path == Path::kOnStack) return paths::on_stack(context, p);
  paths::blocked(context, p, summation);
}

// `whole` decides how it rounds. One copy of the router serves both callers.
template <class T>
[[gnu::noinline]] void multiply_like(const Context& context, const Product<T>& p,
                                     const Product<T>& whole) {
  Route route = route_of(whole, context);
  if (&whole != &p) [[unlikely]] {
    // How level 2 rounds depends on all its sizes.
    if (route.path == Path::kGemv || route.path == Path::kGer || route.path == Path::kSums)
      return paths::blocked(context, p, summation_by_depth(context, p));
    route.summation.cycles =
        saturating_product(route.summation.cycles / (whole.m() * whole.n()) + 1, p.m() * p.n());
  }
  follow(context, p, route);
}

template <class T>
void multiply_by_route(const Context& context, const Product<T>& p) {
  multiply_like(context, p, p);
}

template <class T>
void multiply_as_part(const Context& context, const Product<T>& part, Index m, Index n) {
  const Product<T> p = part.by_columns();
  if (p.only_scales()) return paths::scale(context, p);
  Product<T> whole = p.copy();
  whole.a.rows = whole.c.rows = part.c.by_columns() ? m : n;
  whole.b.columns = whole.c.columns = part.c.by_columns() ? n : m;
  KERF_INVARIANT(p.m() <= whole.m());
  multiply_like(context, p, whole);
}

#define KERF_INSTANTIATE(T)                                                                   \
  template void paths::scale(const Context&, const Product<T>&);                              \
  template void paths::in_place_on_threads(const Context&, const DirectGemm<T>&, Form, bool); \
  template void paths::blocked(const Context&, const Product<T>&, Summation);                 \
  template void multiply_as_part(const Context&, const Product<T>&, Index, Index);            \
  template void multiply_by_route(const Context&, const Product<T>&);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
