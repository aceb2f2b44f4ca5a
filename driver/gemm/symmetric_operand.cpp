#include "driver/gemm/symmetric_operand.h"

#include "driver/gemm/dispatch.h"

namespace kerf {
namespace {

template <class T>
constexpr Index kLargestFilled = kIsComplex<T> ? 20 : 28;

// The lower triangle of A, wherever it is stored.
template <class T>
Matrix<const T> lower_half(const Operand<T>& a) {
  const Matrix<const T>& stored = a;
  return a.uplo == Uplo::kLower
             ? stored
             : stored.transposed().conjugate(a.structure == Structure::kHermitian);
}

// A is filled out on the stack, in the layout of C, which the direct tiles read in place.
template <class T>
[[gnu::noinline]] void multiply_filled(const Context& context, const Product<T>& p) {
  alignas(kCacheLine) T space[kLargestFilled<T> * kLargestFilled<T>];
  const Index order = p.m();
  const Matrix<T> filled{space, order, order, order, p.c.layout};
  const Matrix<const T> lower = lower_half(p.a);
  const bool hermitian = kIsComplex<T> && p.a.structure == Structure::kHermitian;
  const View<const T> from = lower.view();
  const View<T> to = filled.view();
  for (Index j = 0; j < order; ++j) {
    to(j, j) = hermitian ? T(real(from(j, j))) : from(j, j);
    for (Index i = j + 1; i < order; ++i) {
      const T element = from(i, j);
      to(i, j) = conjugate(element, lower.conjugated);
      to(j, i) = conjugate(element, lower.conjugated != hermitian);
    }
  }
  multiply_in_any_layout<T>(context, {p.alpha, filled, p.b, p.beta, p.c});
}

// [C1]   [A11 A12] [B1]
// [C2] = [A21 A22] [B2]     A21 is read twice in a row, the second time as A12.
template <class T>
void multiply_by_halves(const Context& context, const Product<T>& p) {
  if (p.m() <= kLargestFilled<T>) return multiply_filled(context, p);
  const Range one{0, round_up(p.m() / 2, 4)}, two{one.end, p.m()};
  const auto on_diagonal = [&](Range own) {
    multiply_by_halves<T>(context, {p.alpha,
                                    {p.a.block(own, own), p.a.structure, p.a.uplo},
                                    p.b.rows_in(own),
                                    p.beta,
                                    p.c.rows_in(own)});
  };
  if (has_helpers() && cycles_for<T>(context, p.m(), p.n(), p.m()) > 2 * kCyclesWorthSharing) {
    both([&] { on_diagonal(one); }, [&] { on_diagonal(two); });
  } else {
    on_diagonal(one);
    on_diagonal(two);
  }
  const Matrix<const T> a21 = lower_half(p.a).block(two, one);
  const Matrix<const T> a12 = a21.transposed().conjugate(p.a.structure == Structure::kHermitian);
  multiply_in_any_layout<T>(context, {p.alpha, a21, p.b.rows_in(one), 1, p.c.rows_in(two)});
  multiply_in_any_layout<T>(context, {p.alpha, a12, p.b.rows_in(two), 1, p.c.rows_in(one)});
}

}  // namespace

template <class T>
void multiply_symmetric_in_place(const Context& context, const Product<T>& given) {
  Product<T> p = given.a.is_general() ? given.transposed() : given.copy();
  p.beta = p.real_beta();
  with_crew_for<T>(context, p.m(), p.m(), p.n(), [&] { multiply_by_halves(context, p); });
}

#define KERF_INSTANTIATE(T) \
  template void multiply_symmetric_in_place(const Context&, const Product<T>&);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
