// The QR factorization, and forming its Q.
#include "driver/blas.h"
#include "driver/lapack/lapack.h"
#include "driver/lapack/look_ahead.h"
#include "driver/lapack/tiny/tiny.h"
#include "driver/runtime/scratch.h"

namespace kerf {
namespace {

// The kernel applies reflectors four at a time, so the last four are taken one by one.
Index reflectors_in_left_half(Index count) {
  return count <= 4 ? 1 : count <= 64 ? ceil_div(count, 8) * 4 : ceil_div(count, 64) * 32;
}

// The kernels are quickest down contiguous columns, so a small row-major matrix is copied. It must
// have too few columns for a block of reflectors, which would need the stack too.
template <class T>
bool is_worth_copying(const Context& context, const Matrix<T>& a) {
  return !a.by_columns() && a.rows * a.columns * kBytes<T> <= kStackBytes &&
         a.columns * kParts<T> < context.tuning.reflector_block_order;
}

template <class T, class Work>
[[gnu::noinline]] void on_column_major_copy(const Context& context, const Matrix<T>& a, Work work) {
  StackBuffer<T> buffer;
  const Matrix<T> copied{buffer.data, a.rows, a.columns, a.rows};
  copy(context, a, copied);
  work(copied);
  copy(context, copied, a);
}

// [A11 A12]        [R11 R12]
// [A21 A22] = Q1 * [    A22'], and A22' = Q2 * R22.
template <class T>
void qr_by_halves(const Context& context, Matrix<T> a, T* tau) {
  while (!a.empty()) {
    if (tiny::can_factor(a)) return tiny::geqrf(context, a, tau);
    if (is_worth_copying(context, a))
      return on_column_major_copy(context, a,
                                  [&](Matrix<T> copied) { qr_by_halves(context, copied, tau); });
    const Index half = reflectors_in_left_half(min(a.rows, a.columns));
    const Matrix<T> left = a.columns_in({0, half});
    if (half == 1) {
      const Reflector<T> h = make_reflector(context, a(0, 0), a.column(0).part({1, a.rows}));
      a(0, 0) = h.beta;
      *tau = h.tau;
    } else {
      qr_by_halves(context, left, tau);
    }
    reflect(context, Reflectors<T>{left, tau}.adjoint(), a.columns_in({half, a.columns}));
    a = a.split(half).a22;
    tau += half;
  }
}

// The same for a tall or square A, with a block of reflectors in place of the left half.
template <class T>
[[gnu::noinline]] void qr_by_panels(const Context& context, const Matrix<T>& a, T* tau) {
  const Panels panels{a.columns, reflectors_in_a_block<T>(context)};
  const Reflectors<T> q = Reflectors<T>{a, tau}.adjoint();
  const Scratch scratch(a.columns * panels.width * kBytes<T>);
  T* const all = scratch.data<T>();
  const auto t_of = [&](Range panel, T* own) {
    return Matrix<T>{own, panel.size(), panel.size(), panel.size()};
  };
  const auto factor = [&](Range panel) {
    qr_by_halves(context, a.block({panel.begin, a.rows}, panel), tau + panel.begin);
    if (all != nullptr && panel.end < a.columns)
      gather_into_block(context, q.part(panel), t_of(panel, all + panel.begin * panels.width));
  };
  const auto update = [&](Range panel, Range columns) {
    const Matrix<T> right = a.block({panel.begin, a.rows}, columns);
    if (all == nullptr) return reflect_as_block(context, q.part(panel), right);
    reflect(context, as_block(q.part(panel), t_of(panel, all + panel.begin * panels.width)), right);
  };
  factor_by_panels(context.tuning, panels, factor, update);
}

template <class T>
void qr_in_blocks(const Context& context, const Matrix<T>& a, T* tau) {
  const Index count = min(a.rows, a.columns);
  if (count < context.tuning.look_ahead_order) return qr_by_halves(context, a, tau);
  const Matrix<T> left = a.columns_in({0, count});
  qr_by_panels(context, left, tau);
  reflect(context, Reflectors<T>{left, tau}.adjoint(), a.columns_in({count, a.columns}));
}

// [Q11 Q12]        [I   ]
// [Q21 Q22] = Q1 * [  Q2]     The right half is done first, while Q1's reflectors are still there.
template <class T>
void form_q(const Context& context, const Reflectors<T>& q, const Matrix<T>& a) {
  if (q.count() == 0) {
    scale_by_beta(context, 0, a);
    for (Index j = 0; j < a.columns; ++j) a(j, j) = 1;
    return;
  }
  if (a.columns == 1) {
    scal(context, -q.tau_of(0), a.column(0).part({1, a.rows}));
    a(0, 0) = T(1) - q.tau_of(0);
    return;
  }
  if (is_worth_copying(context, a) && !tiny::can_factor(a))
    return on_column_major_copy(context, a, [&](Matrix<T> copied) {
      form_q<T>(context, {copied.columns_in({0, q.count()}), q.tau, q.tau_conjugated}, copied);
    });
  const Index half = q.count() < a.columns ? q.count() : reflectors_in_left_half(q.count());
  const auto [a11, a12, a21, a22] = a.split(half);
  form_q(context, q.part({half, q.count()}), a22);
  for (Index j = 0; j < a12.columns; ++j)
    for (Index i = 0; i < half; ++i) a12(i, j) = 0;
  reflect(context, q.part({0, half}), a.columns_in({half, a.columns}));
  form_q(context, q.part({0, half}), a.columns_in({0, half}));
}

}  // namespace

template <class T>
void geqrf(const Context& context, const Matrix<T>& a, T* tau) {
  with_crew_for<T>(context, a.rows, a.columns, min(a.rows, a.columns),
                   [&, tau] { qr_in_blocks(context, a, tau); });
}

template <class T>
void orgqr(const Context& context, const Reflectors<T>& q, const Matrix<T>& a) {
  with_crew_for<T>(context, a.rows, a.columns, q.count(), [&] { form_q(context, q, a); });
}

#define KERF_INSTANTIATE(T)                                  \
  template void geqrf(const Context&, const Matrix<T>&, T*); \
  template void orgqr(const Context&, const Reflectors<T>&, const Matrix<T>&);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
