// The entrance to the gemm driver.
#pragma once

#include "driver/gemm/route.h"
#include "kernel/context.h"

namespace kerf {

// The arguments of a direct kernel, for a real and general product.
template <class T>
KERF_INLINE DirectGemm<T> direct_gemm(const Product<T>& p, Walk walk = Walk::kAcross) {
  return {p.m(), p.n(), p.k(), p.alpha, p.beta, p.a.view(), p.b.view(), {p.c.data, 1, p.c.ld},
          walk};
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
template <class T> [[gnu::noinline]] void copy_a(const Context& context, const DirectGemm<T>& p, Form form, bool swapped);
template <class T> [[gnu::noinline]] void square(const Context& context, const Product<T>& p);
template <class T> [[gnu::noinline]] void on_stack(const Context& context, const Product<T>& p);
template <class T> [[gnu::noinline]] void blocked(const Context& context, const Product<T>& p, Summation summation);
template <class T> [[gnu::noinline]] void tiny_complex(const Context& context, const Product<T>& p);
// For syr2k: A * B and its transpose are both added to a triangle of C.
template <class T> [[gnu::noinline]] void with_its_transpose(const Context& context, const Product<T>& p);
// clang-format on
}  // namespace paths

// C must be column-major. This is inline so that the product stays in registers, and each path gets
// a copy of it.
template <class T>
KERF_INLINE void multiply(const Context& context, const Product<T>& p) {
  // A tiny product takes a few nanoseconds, and cannot spare the time to choose a route.
  if ((p.m() | p.n() | p.k()) < kTiny && p.is_general() && !p.only_scales()) [[likely]] {
    if constexpr (kIsComplex<T>) {
      if (imaginary(p.alpha) == 0 && imaginary(p.beta) == 0)
        return paths::tiny_complex(context, p.copy());
    } else if (p.a.by_columns()) {
      return context.gemm<T>().outer(direct_gemm(p));
    }
  }

  const auto [path, summation, walk] = route_of(p, context.gemm<Real<T>>().blocking);
  if constexpr (!kIsComplex<T>) {
    if (path == Path::kInPlace)
      return call_direct_kernel(context, direct_gemm(p, walk), summation.form, summation.swapped);
    if (path == Path::kCopyA)
      return paths::copy_a(context, direct_gemm(p), summation.form, summation.swapped);
    if (path == Path::kSquare) return paths::square(context, p.copy());
  }
  const Product<T> copy = p.copy();
  if (path == Path::kScale) return paths::scale(context, copy);
  if (path == Path::kGemv) return paths::gemv(context, copy);
  if (imaginary(p.beta) != 0) paths::scale(context, copy);
  if (path == Path::kOnStack) return paths::on_stack(context, copy);
  paths::blocked(context, copy, summation);
}

// About how long one core takes for a general product.
template <class T>
Index cycles_for(const Context& context, Index m, Index n, Index k) {
  return saturating_product(m * n, k * kParts<T> * kParts<T>) /
         (2 * context.gemm<Real<T>>().blocking.lanes);
}

}  // namespace kerf
