// The entrance to the gemm driver.
#pragma once

#include "driver/gemm/planner/route.h"
#include "kernel/context.h"
#include "kernel/long_sums.h"

namespace kerf {

// The arguments of a direct kernel, for a general product. An imaginary beta has been applied.
template <class T>
KERF_INLINE DirectGemm<T> direct_gemm(const Product<T>& p, Walk walk = Walk::kAcross) {
  return {.m = p.m(),
          .n = p.n(),
          .k = p.k(),
          .alpha = p.alpha,
          .beta = p.real_beta(),
          .a = p.a.view(),
          .b = p.b.view(),
          .c = {p.c.data, 1, p.c.ld},
          .walk = walk,
          .conjugate_a = kIsComplex<T> && p.a.conjugated,
          .conjugate_b = kIsComplex<T> && p.b.conjugated};
}

template <class T>
KERF_INLINE void call_direct_kernel(const Context& context, const DirectGemm<T>& direct, Form form,
                                    bool swapped) {
  if (form == Form::kOuter) return context.gemm<T>().outer(direct.copy());
  if (swapped) return context.gemm<T>().dot(direct.transposed());
  context.gemm<T>().dot(direct.copy());
}

// Two of the paths of route.h, which other drivers take too.
namespace paths {
template <class T>
[[gnu::noinline]] void scale(const Context& context, const Product<T>& p);
template <class T>
[[gnu::noinline]] void blocked(const Context& context, const Product<T>& p, Summation summation);

template <class T>
[[gnu::noinline]] void in_place_on_threads(const Context& context, const DirectGemm<T>& p,
                                           Form form, bool swapped);

template <class T>
KERF_INLINE void in_place(const Context& context, const DirectGemm<T>& p, Form form, bool swapped) {
  if (p.m * p.n * p.k * kParts<T> < 2 * kCyclesWorthSharing * lanes_of<T>(context)) [[likely]]
    return call_direct_kernel(context, p, form, swapped);
  in_place_on_threads(context, p.copy(), form, swapped);
}
}  // namespace paths

// Chooses a route, and takes it.
template <class T>
[[gnu::noinline]] void multiply_by_route(const Context& context, const Product<T>& p);

// C must be column-major. A tiny product takes a few nanoseconds, and cannot spare the time to
// choose a route. This is inline so that it stays in registers.
template <class T>
KERF_INLINE void multiply(const Context& context, const Product<T>& p) {
  if (takes_shortcut(p)) [[likely]]
    return context.gemm<T>().outer(direct_gemm(p));
  multiply_by_route(context, p.copy());
}

// The same out of line, for the many places that can spare a call. C has either layout.
template <class T>
[[gnu::noinline]] void multiply_in_any_layout(const Context& context, const Product<T>& p) {
  multiply(context, p.by_columns());
}

// The same for a part of a product of m × n, which rounds as that whole would. So the bits are the
// same however the caller cuts it. It is general, with a real beta and a C in either layout.
// It may exceed the whole only in the columns of C as that is stored.
template <class T>
void multiply_as_part(const Context& context, const Product<T>& part, Index m, Index n);

// About how long one core takes for a general product.
template <class T>
Index cycles_for(const Context& context, Index m, Index n, Index k) {
  return saturating_product(m * n, k * kParts<T> * kParts<T>) /
         (2 * context.gemm<Real<T>>().blocking.lanes);
}

// with_crew, for a body with the arithmetic of such a product.
template <class T, class Body>
KERF_INLINE auto with_crew_for(const Context& context, Index m, Index n, Index k, Body body) {
  constexpr Index kSizesAlone = 64, kDepthOfAPass = 16;
  if ((m | n | k) < kSizesAlone) return body();
  return with_crew(cycles_for<T>(context, m, n, k + kDepthOfAPass), body);
}

// Sums whose order depends on k alone, for a product of any sizes.
template <class T>
Summation summation_by_depth(const Context& context, const Product<T>& p) {
  const Index kc = context.gemm<Real<T>>().blocking.kc;
  return {.kc = min(kc, p.real_k()),
          .slices = p.real_k() > kTermsInARun * kc ? slices_for_accuracy(p.real_k() / kc) : 1,
          .cycles = cycles_for<T>(context, p.m(), p.n(), p.k())};
}

}  // namespace kerf
