// The eigenproblem of a Hermitian A and a definite B = L * adjoint(L), which L makes an ordinary one.
#include "driver/blas.h"
#include "driver/lapack/lapack.h"
#include "driver/lapack/square.h"
#include "driver/spectral/scaling.h"
#include "driver/spectral/spectral.h"

namespace kerf {
namespace {

template <class T>
[[gnu::noinline]] void add_product(const Context& context, Real<T> alpha, const Operand<T>& a,
                                   const Operand<T>& b, const Matrix<T>& c) {
  gemm(context, alpha, a, b, 1, c);
}

// A small A is filled out, and transformed from each side in turn.
template <class T>
[[gnu::noinline]] void transform_on_stack(const Context& context, Operation operation,
                                          const Matrix<T>& a, const Triangle<const T>& l) {
  const Square<T> whole(a.rows, 0);
  for (Index j = 0; j < a.columns; ++j) {
    for (Index i = j + 1; i < a.rows; ++i) {
      whole.matrix(i, j) = a(i, j);
      whole.matrix(j, i) = conjugate(a(i, j));
    }
    whole.matrix(j, j) = real(a(j, j));
  }
  const Triangle<const T> left = operation == Operation::kSolve ? l : l.adjoint();
  trxm(context, operation, left, whole.matrix, 1);
  trxm(context, operation, whole.matrix, left.adjoint(), 1);
  copy(context, lower(whole.matrix), a);
}

// The lower triangle of A becomes that of inverse(L) * A * inverse(adjoint(L)), or of adjoint(L) * A * L.
// Half of the diagonal block's share goes to A21 before the update of rank 2k, and half after it.
template <class T>
void transform(const Context& context, Operation operation, const Matrix<T>& a,
               const Matrix<const T>& l) {
  if (a.rows <= max(1, context.tuning.inverse_panel / kParts<T>))
    return transform_on_stack(context, operation, a, lower(l));
  const auto [a11, a12, a21, a22] = a.split(half_in_tiles(a.rows));
  const auto [l11, l12, l21, l22] = l.split(a11.rows);
  transform(context, operation, a11, l11);
  if (operation == Operation::kSolve) {
    trsm(context, a21, lower(l11).adjoint());
    add_product<T>(context, -0.5, l21, hermitian(lower(a11)), a21);
    her2k(context, -1, a21, l21, 1, lower(a22));
    add_product<T>(context, -0.5, l21, hermitian(lower(a11)), a21);
    trsm(context, lower(l22), a21);
  } else {
    trmm(context, a21, lower(l11));
    add_product<T>(context, 0.5, hermitian(lower(a22)), l21, a21);
    her2k(context, 1, a21.adjoint(), l21.adjoint(), 1, lower(a11));
    add_product<T>(context, 0.5, hermitian(lower(a22)), l21, a21);
    trmm(context, lower(l22).adjoint(), a21);
  }
  transform(context, operation, a22, l22);
}

}  // namespace

template <class T>
Index sygvd(const Context& context, Pencil pencil, const Triangle<T>& a, const Triangle<T>& b,
            Real<T>* values, const Matrix<T>& vectors, Work<T> work) {
  const Index order = a.order();
  if (order == 0) return 0;
  return with_crew_for<T>(context, order, order, 2 * order, [&]() -> Index {
    if (const Index bad = potrf(context, b)) return order + bad;
    // An upper triangle is the lower one of the transposes.
    const bool is_lower = a.uplo == Uplo::kLower;
    const Triangle<const T> l = is_lower ? b : b.adjoint();
    transform<T>(context, pencil == Pencil::kQuotient ? Operation::kSolve : Operation::kMultiply,
                 is_lower ? a.matrix : a.matrix.transposed(),
                 is_lower ? b.matrix : b.matrix.transposed());
    // An Inf in B may leave A finite.
    for (Index j = 0; j < order; ++j)
      if (!std::isfinite(real(b.matrix(j, j)))) fill_with_nan(a.matrix.split(1).a11);
    const Index info = syev(context, a, Accuracy::kAbsolute, values, vectors, work);
    if (info == 0 && !vectors.empty())
      pencil == Pencil::kReversedProduct ? trmm(context, l, vectors)
                                         : trsm(context, l.adjoint(), vectors);
    return info;
  });
}

#define KERF_INSTANTIATE(T)                                                                      \
  template Index sygvd(const Context&, Pencil, const Triangle<T>&, const Triangle<T>&, Real<T>*, \
                       const Matrix<T>&, Work<T>);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
