#include "driver/level3/symmetric.h"

#include <utility>

#include "driver/gemm/dispatch.h"
#include "driver/gemm/macrokernel.h"
#include "driver/level1/vectors.h"
#include "driver/level2/gemv.h"

namespace kerf {
namespace {

template <class T>
void scale_part(const KernelSet& set, Index m, Index n, T beta, View<T> c, Part part) {
  for (Index j = 0; j < n && beta != T(1); ++j) {
    const Range rows = TriangleMask{part}.rows_of(j, m);
    Level1<T>::scale_by_beta(set, rows.size(), beta, {c.at(rows.begin, j), 1});
  }
}

// A small problem needs no plan: whatever must be packed goes on the stack, whole. False, with
// nothing done, if it is not small.
template <class R>
[[gnu::noinline]] bool multiply_on_stack(const Problem<R>& p, const Kernels<R>& kernels) {
  const Index lanes = kernels.blocking.lanes;
  if (!is_brief<R>(p.m, p.n, p.k)) return false;
  const bool pack_a = p.a.recipe != nullptr || p.a.view.row_stride != 1,
             pack_b = p.b.recipe != nullptr;
  const Index a_size = pack_a ? one_panel_width(p.m, lanes) * p.k : 0;
  const Index b_size = pack_b ? one_panel_width(p.n, lanes) * p.k : 0;
  if (kStackBytes < (a_size + b_size) * kBytes<R>) return false;
  StackSpace<R> space;
  const auto whole = [&](const Factor<R>& factor, bool pack, Index rows, R* to) {
    return fetch(factor, pack ? Packing::kOnePanel : Packing::kNone, {0, rows}, {0, p.k}, 0,
                 kernels, to);
  };
  static constexpr Plan kDirect{.summation = {.form = Form::kOuter}};
  multiply_part<R>({p.m, p.n, p.k, p.alpha, p.beta, whole(p.a, pack_a, p.m, space.data),
                    whole(p.b, pack_b, p.n, space.data + a_size), p.c},
                   p.mask, kDirect, kernels);
  return true;
}

// A triangle this small is quickest cut from the whole square.
constexpr Index kTinyTriangle = 16;

template <class T>
[[gnu::noinline]] void multiply_tiny_triangle(const KernelSet& set, Index n, Index k, T alpha,
                                              const View<const T>& a, const View<const T>& b,
                                              T beta, const View<T>& c, Part part) {
  alignas(kCacheLine) T square[kTinyTriangle * kTinyTriangle];
  gemm<T>({n,
           n,
           k,
           1,
           0,
           {a.data, a.row_stride, a.column_stride},
           {b.data, b.row_stride, b.column_stride},
           {square, 1, kTinyTriangle}},
          set);
  set.of<T>().merge({square, 1, kTinyTriangle}, n, n, alpha, beta, c, {part});
}

// The direct path of complex gemm, for sizes under 16 and a real alpha and beta.
template <class T>
[[gnu::noinline]] void multiply_tiny_complex(const Kernels<Real<T>>& kernels, Index m, Index n,
                                             Index k, Real<T> alpha, const Input<T>& a,
                                             const Input<T>& b, Real<T> beta, const View<T>& c) {
  using R = Real<T>;
  constexpr Index kRoom = 32;
  alignas(kCacheLine) R expanded[kRoom * kRoom], split[kRoom / 2 * kRoom];
  kernels.expand(a.view, m, k, {1, a.conjugated, b.conjugated}, expanded, kRoom);
  const bool in_place = b.view.row_stride == 1;
  if (!in_place)
    kernels.split({b.view.data, b.view.column_stride, b.view.row_stride}, n, k, false, split,
                  kRoom / 2);
  kernels.outer({2 * m,
                 n,
                 2 * k,
                 alpha,
                 beta,
                 {expanded, 1, kRoom},
                 {in_place ? parts_of(b.view.data) : split, in_place ? 1 : kRoom / 2,
                  in_place ? 2 * b.view.column_stride : 1},
                 {parts_of(c.data), 1, 2 * c.column_stride}});
}

}  // namespace

template <class T>
void multiply(const KernelSet& set, Index m, Index n, Index k, T alpha, const Input<T>& a,
              const Input<T>& b, T beta, const View<T>& c, Part part) {
  using R = Real<T>;
  if (c.row_stride != 1)
    return multiply(set, n, m, k, alpha, b.transposed(), a.transposed(), beta, c.transposed(),
                    transposed(part));
  if (m == 0 || n == 0) return;
  if (k == 0 || alpha == T(0)) return scale_part(set, m, n, beta, c, part);
  const bool general =
      a.symmetry == Symmetry::kNone && b.symmetry == Symmetry::kNone && part == Part::kAll;
  if constexpr (!kIsComplex<T>) {
    if (general) return gemm<T>({m, n, k, alpha, beta, a.view, b.view, c}, set);
    if (part != Part::kAll && n <= kTinyTriangle)
      return multiply_tiny_triangle(set, n, k, alpha, a.view, b.view, beta, c, part);
  } else if (general && (m | n | k) < 16 && imaginary(alpha) == 0 && imaginary(beta) == 0) {
    return multiply_tiny_complex(set.of<T>(), m, n, k, real(alpha), a, b, real(beta), c);
  } else if (general && ((n == 1 && !b.conjugated) || (m == 1 && !a.conjugated))) {
    return multiply_with_vector<T>(set, {m, n, k, alpha, beta, a.view, b.view, c}, a.conjugated,
                                   b.conjugated);
  }

  // The kernels take real scalars. A complex beta is applied first, and a complex alpha in packing.
  if (imaginary(beta) != 0) scale_part(set, m, n, std::exchange(beta, 1), c, part);
  const Complex<R> packed_alpha = imaginary(alpha) != 0 ? std::exchange(alpha, 1) : T(1);
  const PackFormat<R> a_recipe{kIsComplex<T> ? Encoding::kExpanded : Encoding::kReal,
                               a.symmetry,
                               a.lower,
                               {packed_alpha, a.conjugated, b.conjugated}};
  const PackFormat<R> b_recipe{
      kIsComplex<T> ? Encoding::kSplit : Encoding::kReal, b.symmetry, !b.lower, {1, false, false}};
  Problem<R> p{m * kParts<T>,
               n,
               k * kParts<T>,
               real(alpha),
               real(beta),
               {.view = {parts_of(a.view.data), a.view.row_stride, a.view.column_stride}},
               {.view = {parts_of(b.view.data), b.view.column_stride, b.view.row_stride}},
               {parts_of(c.data), 1, c.column_stride * kParts<T>},
               {part, kParts<T>}};
  if (kIsComplex<T> || a.symmetry != Symmetry::kNone) p.a.recipe = &a_recipe;
  if (b.symmetry != Symmetry::kNone || (kIsComplex<T> && b.view.row_stride != 1)) {
    p.b.recipe = &b_recipe;
  } else {
    p.b.view.row_stride *= kParts<T>;  // Contiguous complex columns are split as they lie.
  }
  const Kernels<R>& kernels = set.of<T>();
  if (!multiply_on_stack(p, kernels)) execute(p, plan_for(p.shape(kernels.blocking)), kernels);
}

#define KERF_INSTANTIATE(T)                                                         \
  template void multiply(const KernelSet&, Index, Index, Index, T, const Input<T>&, \
                         const Input<T>&, T, const View<T>&, Part);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
