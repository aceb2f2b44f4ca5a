// Cholesky's factorization, and its solve.
#include "driver/blas.h"
#include "driver/lapack/lapack.h"
#include "driver/lapack/look_ahead.h"
#include "driver/lapack/tiny/tiny.h"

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
Index cholesky_by_halves(const Context& context, const Matrix<T>& a) {
  if (tiny::can_factor(a)) return tiny::potrf(a);
  if (a.rows <= max(1, context.tuning.cholesky_panel / kParts<T>))
    return cholesky_on_stack(context, a);
  const auto [a11, a12, a21, a22] = a.split(half_in_tiles(a.rows));
  if (const Index bad = cholesky_by_halves(context, a11)) return bad;
  trsm(context, a21, lower(a11).adjoint());
  herk(context, -1, a21, 1, lower(a22));
  const Index bad = cholesky_by_halves(context, a22);
  return bad == 0 ? 0 : a11.rows + bad;
}

// The same equation, with a narrow panel in place of the left half.
template <class T>
[[gnu::noinline]] Index cholesky_by_panels(const Context& context, const Matrix<T>& a) {
  const Panels panels = elimination_panels<T>(context.tuning, a.columns);
  // Only `factor` sets it, before any update by the same panel begins.
  std::atomic<Index> info = 0;
  const auto failed_by = [&](Range panel) { return info != 0 && info <= panel.end; };
  const auto factor = [&](Range panel) {
    if (failed_by(panel)) return;
    const Matrix<T> a11 = a.block(panel, panel);
    if (const Index bad = cholesky_by_halves(context, a11)) return info.store(panel.begin + bad);
    trsm(context, a.block({panel.end, a.rows}, panel), lower(a11).adjoint());
  };
  const auto update = [&](Range panel, Range columns) {
    if (failed_by(panel)) return;
    const Matrix<T> l = a.block(columns, panel);
    const Range below{columns.end, a.rows};
    const auto square = [&] {
      gemm_part(context, -1, l, l.adjoint(), 1, a.block(columns, columns), Uplo::kLower);
    };
    if (below.size() == 0) return square();
    both(
        [&] {
          gemm_part(context, -1, a.block(below, panel), l.adjoint(), 1, a.block(below, columns));
        },
        square);
  };
  factor_by_panels(context.tuning, panels, factor, update);
  return info;
}

}  // namespace

// If A = adjoint(U) * U, then transpose(U) is the lower factor of transpose(A).
template <class T>
Index potrf(const Context& context, const Triangle<T>& a) {
  if (a.order() == 0) return 0;
  const Matrix<T> l = a.uplo == Uplo::kLower ? a.matrix : a.matrix.transposed();
  return with_crew_for<T>(context, l.rows, l.rows, l.rows / 6, [&] {
    return l.rows < context.tuning.look_ahead_order ? cholesky_by_halves(context, l)
                                                    : cholesky_by_panels(context, l);
  });
}

template <class T>
void potrs(const Context& context, const In<Triangle<const T>>& factor, const Matrix<T>& b) {
  const Triangle<const T> l = factor.uplo == Uplo::kLower ? factor : factor.adjoint();
  with_crew_for<T>(context, b.rows, b.columns, b.rows, [&] {
    trsm(context, l, b);
    trsm(context, l.adjoint(), b);
  });
}

#define KERF_INSTANTIATE(T)                                 \
  template Index potrf(const Context&, const Triangle<T>&); \
  template void potrs<T>(const Context&, const Triangle<const T>&, const Matrix<T>&);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
