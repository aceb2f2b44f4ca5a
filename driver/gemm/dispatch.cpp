#include "driver/gemm/dispatch.h"

#include "driver/gemm/engine.h"
#include "driver/gemm/macrokernel.h"
#include "driver/level2/level2.h"

namespace kerf::paths {

constexpr Plan kDirect{};

template <class T>
void scale(const Context& context, const Product<T>& p) {
  if (p.m() == 0 || p.beta == T(1)) return;
  for (Index j = 0; j < p.n(); ++j)
    scale_by_beta(context, p.beta, p.c.column(j).part(TriangleMask{p.uplo}.rows_of(j, p.m())));
}

template <class T>
void gemv(const Context& context, const Product<T>& p) {
  // Not gemv itself, whose shortcut depends on the strides of x and y.
  const Product<T> q = is_column(p) ? p : p.transposed();
  gemv_in_blocks<T>(context, q.alpha, q.a, q.b.column(0).view(), q.beta, q.c.column(0).view());
}

template <class T>
void copy_a(const Context& context, const DirectGemm<T>& p, Form form, bool swapped) {
  StackBuffer<T> buffer;
  View<const T> a;
  if (form == Form::kOuter) {
    a = {buffer.data, 1, one_panel_width(p.m, context.gemm<T>().blocking.lanes)};
    context.copies<T>().copy(p.a, p.m, p.k, buffer.data, a.column_stride);
  } else {
    a = {buffer.data, line_stride(p.k, kBytes<T>), 1};
    context.copies<T>().copy(p.a.transposed(), p.k, p.m, buffer.data, a.row_stride);
  }
  DirectGemm<T> copied = p.copy();
  copied.a = a;
  call_direct_kernel(context, copied, form, swapped);
}

template <class T>
void square(const Context& context, const Product<T>& p) {
  alignas(kCacheLine) T square[kTiny * kTiny];
  without_stray_flags(
      [&] {
        multiply<T>(context, {1, p.a, p.b, 0, {square, p.n(), p.n(), kTiny}});
      },
      [&] {
        // For the flags alone: these sums could round otherwise than the square's.
        T column[kTiny];
        for (Index j = 0; j < p.n(); ++j) {
          const Range rows = p.mask().rows_of(j, p.n());
          kerf::gemv<T>(context, 1, p.a.rows_in(rows), p.b.column(j), 0, {column, rows.size()});
        }
      });
  context.gemm<T>().merge({square, 1, kTiny}, p.n(), p.n(), p.alpha, p.beta, p.real_c(), p.mask());
}

template <class T>
void on_stack(const Context& context, const Product<T>& p) {
  using R = Real<T>;
  const Shape s = shape_of(p, context.gemm<R>().blocking);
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

// With D for transpose(B), the sum is [A D] * transpose([D A]), and both are parts of [A D A].
template <class T>
void with_its_transpose(const Context& context, const Product<T>& p) {
  StackBuffer<T> buffer;
  const Index n = p.n(), k = p.k();
  for (Index part = 0; part < 3; ++part)
    context.copies<T>().copy(part == 1 ? p.b.transposed().view() : p.a.view(), n, k,
                             buffer.data + part * k * n, n);
  const Matrix<const T> left{buffer.data, n, 2 * k, n}, right{buffer.data + k * n, n, 2 * k, n};
  if (n <= kTiny)
    return square<T>(context, {p.alpha, left, right.transposed(), p.beta, p.c, p.uplo});
  multiply_within_mask<T>({n, n, 2 * k, p.alpha, p.beta, {left.view()}, {right.view()}, p.real_c()},
                          p.mask(), kDirect, context.gemm<T>());
}

template <class T>
void blocked(const Context& context, const Product<T>& p, Summation summation) {
  execute(context, p, plan_for(shape_of(p, context.gemm<Real<T>>().blocking), summation));
}

template <class T>
void tiny_complex(const Context& context, const Product<T>& p) {
  using R = Real<T>;
  constexpr Index kLd = 2 * kTiny;
  alignas(kCacheLine) R expanded[kLd * kLd], split[kTiny * kLd];
  const CopyKernels<T>& copies = context.copies<T>();
  copies.expand(p.a.view(), p.m(), p.k(), {1, p.a.conjugated, p.b.conjugated}, expanded, kLd);
  const bool in_place = p.b.by_columns();
  if (!in_place) copies.split(p.b.transposed().view(), p.n(), p.k(), false, split, kTiny);
  context.gemm<R>().outer(
      {p.real_m(),
       p.n(),
       p.real_k(),
       real(p.alpha),
       real(p.beta),
       {expanded, 1, kLd},
       {in_place ? parts_of(p.b.data) : split, in_place ? 1 : kTiny, in_place ? 2 * p.b.ld : 1},
       {parts_of(p.c.data), 1, 2 * p.c.ld}});
}

#define KERF_INSTANTIATE(T)                                  \
  template void scale(const Context&, const Product<T>&);    \
  template void gemv(const Context&, const Product<T>&);     \
  template void on_stack(const Context&, const Product<T>&); \
  template void blocked(const Context&, const Product<T>&, Summation);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

#define KERF_INSTANTIATE_PRECISION(R)                                     \
  template void copy_a(const Context&, const DirectGemm<R>&, Form, bool); \
  template void with_its_transpose(const Context&, const Product<R>&);    \
  template void square(const Context&, const Product<R>&);                \
  template void tiny_complex(const Context&, const Product<Complex<R>>&);
KERF_INSTANTIATE_PRECISION(float)
KERF_INSTANTIATE_PRECISION(double)

}  // namespace kerf::paths
