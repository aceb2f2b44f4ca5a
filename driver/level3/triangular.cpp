// B = alpha * B * A, or alpha * B * inverse(A), for a triangular A. A is halved until its blocks on
// the diagonal are small, and all between them is gemm's. For a small block, B goes through the
// panel kernel a few rows at a time.
//
// The rows of B are independent. Threads divide them as soon as each would have enough to repay
// packing A for itself, and until then share each product.
#include "driver/blas.h"
#include "driver/runtime/crew.h"

namespace kerf {
namespace {

// For a tiny call, of which a recursive factorization makes many.
template <class T>
void trxm_by_elements(bool solve, const Matrix<T>& b, const Triangle<const T>& a, Real<T> alpha) {
  const bool upper = a.uplo == Uplo::kUpper, conjugated = a.matrix.conjugated;
  const View<T> x = b.view();
  const View<const T> t = a.matrix.view();
  for (Index turn = 0; turn < a.order(); ++turn) {
    const Index j = upper == solve ? turn : a.order() - 1 - turn;
    const Range others = upper ? Range{0, j} : Range{j + 1, a.order()};
    for (Index i = 0; i < b.rows; ++i) {
      T sum = 0;
      for (Index l = others.begin; l < others.end; ++l)
        sum = sum + x(i, l) * conjugate(t(l, j), conjugated);
      T own = solve ? alpha * x(i, j) - sum : x(i, j);
      // Where the reference's trsv would skip a zero, it is not divided either.
      if (a.diag == Diag::kNonUnit && !(solve && own == T(0) && !a.matrix.by_columns()))
        own = solve ? own / conjugate(t(j, j), conjugated) : own * conjugate(t(j, j), conjugated);
      x(i, j) = solve ? own : alpha * (own + sum);
    }
  }
}

template <class T>
void trxm_by_rows(const Context& context, Operation operation, const Matrix<T>& b,
                  const Triangle<const T>& a, Real<T> alpha) {
  for (Index i = 0; i < b.rows; ++i) {
    scale_by_beta(context, alpha, b.row(i));
    trxv(context, operation, a.transposed(), b.row(i));
  }
}

// How many of B's rows go to the kernel for points. Any others are enough for the panel kernel.
template <class T>
Index rows_as_points(const Context& context, const Matrix<T>& b) {
  const Index lanes = context.panels<T>().lanes;
  if (b.columns > kMostCoordinates || b.rows < context.tuning.least_triangle_vectors * lanes)
    return 0;
  // Narrower vectors do not pay where there is nothing to part, and much arithmetic.
  if (context.points<T>().lanes < lanes && b.by_columns() &&
      kMostCoordinates < b.columns * kParts<T>)
    return 0;
  const Index step = kTriangleVectors * lanes;
  return (b.rows & (step - 1)) == 0 ? b.rows : (b.rows - lanes) & -step;
}

// The kernel keeps each panel of B's rows on the stack, where it finds it in L1.
template <class T>
[[gnu::noinline]] void trxm_on_stack(const Context& context, const Matrix<T>& b,
                                     const PanelTriangle<T>& u, bool reversed) {
  const PanelKernels<T>& kernels = context.panels<T>();
  StackBuffer<T> buffer;
  const auto run = [&](const Matrix<T>& x) {
    View<T> view = x.view();
    if (reversed) view = {view.at(0, u.order - 1), view.row_stride, -view.column_stride};
    const Index points = rows_as_points(context, x);
    if (points != 0) context.points<T>().trxm(u, view, points, buffer.data);
    if (points < x.rows) kernels.trxm(u, view.from(points, 0), x.rows - points, buffer.data);
  };
  if (b.rows >= kernels.lanes) return run(b);
  // Spare lanes repeat the first row, and so raise no floating-point flag of their own.
  const Matrix<T> padded{buffer.data + std::size(buffer.data) / 2, kernels.lanes, u.order,
                         kernels.lanes};
  copy(context, b, padded.rows_in({0, b.rows}));
  for (Index i = b.rows; i < padded.rows; ++i)
    for (Index j = 0; j < u.order; ++j) padded(i, j) = padded(0, j);
  run(padded);
  copy(context, padded.rows_in({0, b.rows}), b);
}

template <class T>
[[gnu::noinline]] void trxm_by_panels(const Context& context, Operation operation,
                                      const Matrix<T>& b, const Triangle<const T>& a,
                                      Real<T> alpha) {
  // Read backwards, a lower triangle is an upper one.
  const bool reversed = a.uplo == Uplo::kLower, unit = a.diag == Diag::kUnit;
  const Index order = a.order();
  const View<const T> upper = reversed ? a.matrix.view().backwards(order) : a.matrix.view();
  T diagonal[kLargestTrianglePanel / kParts<T>];
  for (Index j = 0; j < order && !unit; ++j) {
    diagonal[j] = conjugate(upper(j, j), a.matrix.conjugated);
    if (operation == Operation::kMultiply) continue;
    // The kernel multiplies by a pivot's inverse. If that is out of range, only division is safe.
    if (!has_safe_inverse(diagonal[j])) return trxm_by_rows(context, operation, b, a, alpha);
    diagonal[j] = inverse_of(diagonal[j]);
  }
  const PanelTriangle<T> u{upper, order,    a.matrix.conjugated, unit ? nullptr : diagonal,
                           alpha, operation};
  const Demand demand = demand_for(cycles_for<T>(context, b.rows, order, order / 2 + 16));
  if (demand.threads == 1) return trxm_on_stack(context, b, u, reversed);
  const Partition shares =
      Partition::into({0, b.rows}, 2 * demand.threads,
                      context.panels<T>().most_vectors * context.panels<T>().lanes);
  for_each_task(demand, shares.count(), [&](Index share) {
    trxm_on_stack(context, b.rows_in(shares[share]), u, reversed);
  });
}

// So many parts of B's rows as there are threads, unless A is so large that each would spend its time
// in packing it.
template <class T>
Partition shares_of_rows(const Context& context, Index rows, Index order, Index threads) {
  const Tuning& tuning = context.tuning;
  const Index least = order * kParts<T> <= tuning.cached_triangle_order
                          ? 2 * context.panels<T>().lanes
                          : tuning.rows_worth_a_triangle / kParts<T>;
  Index count = max(min(threads, rows / least), 1);
  while (threads % count != 0) --count;
  return Partition::into({0, rows}, count, 2 * context.panels<T>().lanes);
}

// [X1 X2] = [B1 B2] [A11 A12]     For a lower triangle, 1 and 2 trade places.
//                   [    A22]     B is some of `all_rows`, which decide how it rounds.
template <class T>
void trxm_by_halves(const Context& context, Operation operation, const Matrix<T>& b,
                    const Triangle<const T>& a, Real<T> alpha, Index all_rows) {
  const Tuning& tuning = context.tuning;
  const bool few_rows = all_rows < 2 * context.panels<T>().lanes;
  if (a.order() * kParts<T> <=
      (few_rows ? tuning.triangle_panel_for_few_rows : tuning.triangle_panel))
    return trxm_by_panels(context, operation, b, a, alpha);
  if (has_helpers()) {
    const Demand demand = demand_for(cycles_for<T>(context, b.rows, a.order(), a.order() / 2));
    const Partition shares = shares_of_rows<T>(context, b.rows, a.order(), demand.threads);
    if (shares.count() > 1)
      return for_each_task(demand, shares.count(), [&](Index share) {
        trxm_by_halves(context, operation, b.rows_in(shares[share]), a, alpha, all_rows);
      });
  }
  Range one{0, half_in_tiles(a.order(), 16 / kParts<T>)}, two{one.end, a.order()};
  if (a.uplo == Uplo::kLower) std::swap(one, two);
  const Matrix<T> b1 = b.columns_in(one), b2 = b.columns_in(two);
  const Matrix<const T> a12 = a.matrix.block(one, two);
  if (operation == Operation::kSolve) {
    trxm_by_halves(context, operation, b1, a.diagonal_block(one), alpha, all_rows);
    multiply_as_part<T>(context, {-1, b1, a12, alpha, b2}, all_rows, two.size());
    trxm_by_halves(context, operation, b2, a.diagonal_block(two), 1, all_rows);
  } else {
    trxm_by_halves(context, operation, b2, a.diagonal_block(two), alpha, all_rows);
    multiply_as_part<T>(context, {alpha, b1, a12, 1, b2}, all_rows, two.size());
    trxm_by_halves(context, operation, b1, a.diagonal_block(one), alpha, all_rows);
  }
}

}  // namespace

template <class T>
void trxm(const Context& context, Operation operation, const Matrix<T>& b,
          const In<Triangle<const T>>& a, In<T> alpha) {
  if (b.empty()) return;
  // The kernels take a real alpha.
  if (alpha == T(0) || imaginary(alpha) != 0) {
    scale_by_beta(context, alpha, b);
    if (alpha == T(0)) return;
    alpha = 1;
  }
  if ((b.rows | a.order()) < 8 && b.rows * a.order() * a.order() <= 64)
    return trxm_by_elements(operation == Operation::kSolve, b, a, real(alpha));
  if (b.rows == 1) return trxm_by_rows(context, operation, b, a, real(alpha));
  if (a.order() * kParts<T> <=
      min(context.tuning.triangle_panel, context.tuning.triangle_panel_for_few_rows))
    return trxm_by_panels(context, operation, b, a, real(alpha));
  with_crew_for<T>(context, b.rows, a.order(), a.order() / 2,
                   [&, alpha] { trxm_by_halves(context, operation, b, a, real(alpha), b.rows); });
}

#define KERF_INSTANTIATE(T) \
  template void trxm<T>(const Context&, Operation, const Matrix<T>&, const Triangle<const T>&, T);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
