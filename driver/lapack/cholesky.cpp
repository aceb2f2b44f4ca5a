// Cholesky's factorization, and its solve.
#include "driver/blas.h"
#include "driver/lapack/lapack.h"
#include "driver/lapack/tiny.h"

namespace kerf {
namespace {

template <class T>
[[gnu::noinline]] Index cholesky_on_stack(const Context& context, const Matrix<T>& a) {
  const PanelKernels<T>& kernels = context.panels<T>();
  const Index ld = (a.rows + kernels.lanes - 1) & -kernels.lanes;
  StackBuffer<T> buffer;
  const Matrix<T> l{buffer.data + ld - a.rows, a.rows, a.rows, ld};
  copy(context, lower(a), l);
  const Index bad = kernels.cholesky(l.data, ld, l.rows);
  copy(context, lower(l), a);
  return bad;
}

// [A11    ]   [L11    ] [L11' L21']
// [A21 A22] = [L21 L22] [     L22']
template <class T>
Index cholesky(const Context& context, const Matrix<T>& a) {
  if (tiny::can_factor(context, a)) return tiny::potrf(a);
  if (a.rows <= max(1, context.tuning.cholesky_panel / kParts<T>))
    return cholesky_on_stack(context, a);
  const auto [a11, a12, a21, a22] = a.split(half_in_tiles(a.rows));
  if (const Index bad = cholesky(context, a11)) return bad;
  trsm(context, a21, lower(a11).adjoint());
  herk(context, -1, a21, 1, lower(a22));
  const Index bad = cholesky(context, a22);
  return bad == 0 ? 0 : a11.rows + bad;
}

}  // namespace

// If A = adjoint(U) * U, then transpose(U) is the lower factor of transpose(A).
template <class T>
Index potrf(const Context& context, const Triangle<T>& a) {
  if (a.order() == 0) return 0;
  return cholesky(context, a.uplo == Uplo::kLower ? a.matrix : a.matrix.transposed());
}

template <class T>
void potrs(const Context& context, const In<Triangle<const T>>& factor, const Matrix<T>& b) {
  const Triangle<const T> l = factor.uplo == Uplo::kLower ? factor : factor.adjoint();
  trsm(context, l, b);
  trsm(context, l.adjoint(), b);
}

#define KERF_INSTANTIATE(T)                                 \
  template Index potrf(const Context&, const Triangle<T>&); \
  template void potrs<T>(const Context&, const Triangle<const T>&, const Matrix<T>&);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
