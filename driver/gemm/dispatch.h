// The entrance to the gemm driver.
#pragma once

#include "driver/gemm/route.h"
#include "kernel/context.h"

namespace kerf {

// The arguments of a direct kernel, for a general product. An imaginary beta has been applied.
template <class T>
KERF_INLINE DirectGemm<T> direct_gemm(const Product<T>& p, Walk walk = Walk::kAcross) {
  return {p.m(),
          p.n(),
          p.k(),
          p.alpha,
          p.real_beta(),
          p.a.view(),
          p.b.view(),
          {p.c.data, 1, p.c.ld},
          walk,
          kIsComplex<T> && p.a.conjugated,
          kIsComplex<T> && p.b.conjugated};
}

template <class T>
KERF_INLINE void call_direct_kernel(const Context& context, const DirectGemm<T>& direct, Form form,
                                    bool swapped) {
  if (form == Form::kOuter) return context.gemm<T>().outer(direct.copy());
  if (swapped) return context.gemm<T>().dot(direct.transposed());
  context.gemm<T>().dot(direct.copy());
}

// The other paths of route.h. They are never inlined, or one would carry another's buffer on its
// stack.
namespace paths {
// clang-format off
template <class T> [[gnu::noinline]] void scale(const Context& context, const Product<T>& p);
template <class T> [[gnu::noinline]] void gemv(const Context& context, const Product<T>& p);
template <class T> [[gnu::noinline]] void in_place_on_threads(const Context& context, const DirectGemm<T>& p, Form form, bool swapped);
template <class T> [[gnu::noinline]] void copy_a(const Context& context, const DirectGemm<T>& p, Form form, bool swapped);
template <class T> [[gnu::noinline]] void square(const Context& context, const Product<T>& p);
template <class T> [[gnu::noinline]] void strips(const Context& context, const Product<T>& p);
template <class T> [[gnu::noinline]] void on_stack(const Context& context, const Product<T>& p);
template <class T> [[gnu::noinline]] void blocked(const Context& context, const Product<T>& p, Summation summation);
// clang-format on

template <class T>
KERF_INLINE void in_place(const Context& context, const DirectGemm<T>& p, Form form, bool swapped) {
  if (p.m * p.n * p.k * kParts<T> < 2 * kCyclesWorthSharing * lanes_of<T>(context)) [[likely]]
    return call_direct_kernel(context, p, form, swapped);
  in_place_on_threads(context, p.copy(), form, swapped);
}
}  // namespace paths

// C must be column-major. This is inline so that the product stays in registers, and each path gets
// a copy of it.
template <class T>
KERF_INLINE void multiply(const Context& context, const Product<T>& p) {
  // A tiny product takes a few nanoseconds, and cannot spare the time to choose a route.
  if ((p.m() | p.n() | p.k()) < kTiny && p.is_general() && !p.only_scales() && p.a.by_columns() &&
      imaginary(p.beta) == 0) [[likely]]
    return context.gemm<T>().outer(direct_gemm(p));

  const auto [path, summation, walk] = route_of(p, context);
  if (path == Path::kScale) return paths::scale(context, p.copy());
  if (path == Path::kGemv) return paths::gemv(context, p.copy());
  if (imaginary(p.beta) != 0) paths::scale(context, p.copy());
  if (path == Path::kInPlace)
    return paths::in_place(context, direct_gemm(p, walk), summation.form, summation.swapped);
  if (path == Path::kCopyA)
    return paths::copy_a(context, direct_gemm(p), summation.form, summation.swapped);
  const Product<T> copy = p.copy();
  if (path == Path::kSquare) return paths::square(context, copy);
  if constexpr (kIsComplex<T>)
    if (path == Path::kStrips) return paths::strips(context, copy);
  if (path == Path::kOnStack) return paths::on_stack(context, copy);
  paths::blocked(context, copy, summation);
}

// The same, in one copy for callers that can spare a few nanoseconds.
template <class T>
[[gnu::noinline]] void multiply_out_of_line(const Context& context, const Product<T>& p);

// About how long one core takes for a general product.
template <class T>
Index cycles_for(const Context& context, Index m, Index n, Index k) {
  return saturating_product(m * n, k * kParts<T> * kParts<T>) /
         (2 * context.gemm<Real<T>>().blocking.lanes);
}

}  // namespace kerf
