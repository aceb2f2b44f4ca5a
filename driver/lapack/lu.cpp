// LU with partial pivoting, and its solve.
#include "driver/blas.h"
#include "driver/lapack/lapack.h"
#include "driver/lapack/look_ahead.h"
#include "driver/lapack/singular.h"
#include "driver/lapack/tiny/tiny.h"

namespace kerf {
namespace {

template <class T>
[[gnu::noinline]] Index lu_in_kernel(const Context& context, const Matrix<T>& a,
                                     const Pivots& pivots) {
  Index rows[kWidestLuPanel];
  const Index info = context.panels<T>().lu(a.data, a.ld, a.rows, a.columns, rows);
  for (Index j = 0; j < a.columns; ++j) pivots.set(j, rows[j]);
  return info;
}

// By level 1, whose threads divide the rows.
template <class T>
Index lu_of_tall_column(const Context& context, Vector<T> column, const Pivots& pivots) {
  const Index row = iamax<T>(context, column);
  pivots.set(0, row);
  exchange(column[0], column[row]);
  const T pivot = column[0];
  if (pivot == T(0)) return 1;
  const Vector<T> below = column.part({1, column.size});
  if (has_safe_inverse(pivot)) {
    scal(context, inverse_of(pivot), below);
  } else {
    for (Index i = 0; i < below.size; ++i) below[i] = below[i] / pivot;
  }
  return 0;
}

template <class T>
bool is_lu_panel(const Tuning& tuning, const Matrix<T>& a) {
  if (is_tall_panel<T>(tuning, a.rows)) return false;
  return a.columns <= max(1, tuning.lu_panel / kParts<T>) ||
         (a.columns <= kWidestLuPanel && a.rows * a.columns * kBytes<T> <= tuning.lu_panel_bytes);
}

// P [A11 A12]   [L11    ] [U11 U12]
//   [A21 A22] = [L21 L22] [    U22]     A is tall or square.
template <class T>
Index lu_by_halves(const Context& context, const Matrix<T>& a, const Pivots& pivots) {
  if (is_lu_panel(context.tuning, a)) return lu_in_kernel(context, a, pivots);
  if (a.columns == 1) return lu_of_tall_column(context, a.column(0), pivots);
  const Index half = half_in_tiles(a.columns, 8);
  const auto [a11, a12, a21, a22] = a.split(half);
  const Index first = lu_by_halves(context, a.columns_in({0, half}), pivots);
  exchange_rows(context, a.columns_in({half, a.columns}), pivots, {0, half});
  trsm(context, lower(a11).with_unit_diagonal(), a12);
  gemm(context, -1, a21, a12, 1, a22);
  const Index second = lu_by_halves(context, a22, pivots.from(half));
  exchange_rows(context, a21, pivots.from(half), {0, a22.columns});
  return first != 0 || second == 0 ? first : half + second;
}

// The same equation, with a narrow panel in place of the left half.
template <class T>
[[gnu::noinline]] Index lu_by_panels(const Context& context, const Matrix<T>& a,
                                     const Pivots& pivots) {
  const Panels panels = elimination_panels<T>(context.tuning, a.columns);
  Index info = 0;
  const auto factor = [&](Range panel) {
    const Index zero =
        lu_by_halves(context, a.block({panel.begin, a.rows}, panel), pivots.from(panel.begin));
    if (info == 0 && zero != 0) info = panel.begin + zero;
  };
  const auto update = [&](Range panel, Range columns) {
    const Panels blocks{columns.size(), panels.width};
    const Matrix<T> right = a.columns_in(columns);
    for_each_task(demand_for(cycles_for<T>(context, panel.size(), panel.size(), columns.size())),
                  blocks.count(), [&](Index block) {
                    exchange_rows(context, right.columns_in(blocks[block]), pivots, panel);
                    trsm(context, lower(a.block(panel, panel)).with_unit_diagonal(),
                         right.block(panel, blocks[block]));
                  });
    const Range below{panel.end, a.rows};
    gemm_part(context, -1, a.block(below, panel), right.rows_in(panel), 1, right.rows_in(below));
  };
  factor_by_panels(context.tuning, panels, factor, update);
  // L was still in use when the later panels' pivots were found.
  for_each_task(demand_for(a.columns * a.columns), panels.count() - 1, [&](Index panel) {
    exchange_rows(context, a.columns_in(panels[panel]), pivots, {panels[panel].end, a.columns});
  });
  return info;
}

template <class T>
[[gnu::noinline]] Index lu_in_blocks(const Context& context, const Matrix<T>& a,
                                     const Pivots& pivots) {
  const Matrix<T> left = a.columns_in({0, min(a.rows, a.columns)});
  const Matrix<T> right = a.columns_in({left.columns, a.columns});
  const Index info = tiny::can_factor(left) ? tiny::getrf(left, pivots)
                     : left.columns < context.tuning.look_ahead_order
                         ? lu_by_halves(context, left, pivots)
                         : lu_by_panels(context, left, pivots);
  if (right.empty()) return info;
  exchange_rows(context, right, pivots, {0, a.rows});
  trsm(context, lower(left).with_unit_diagonal(), right);
  return info;
}

template <class T>
[[gnu::noinline]] Index lu_of_any_shape(const Context& context, const Matrix<T>& a,
                                        const Pivots& pivots) {
  if (tiny::can_factor(a)) return tiny::getrf(a, pivots);
  return with_crew_for<T>(context, a.rows, a.columns, min(a.rows, a.columns) / 3,
                          [&] { return lu_in_blocks(context, a, pivots); });
}

template <class T>
[[gnu::noinline]] Index lu_of_large_square(const Context& context, const Matrix<T>& a,
                                           const Pivots& pivots) {
  const Twins twins = set_twin_aside(a);
  const Index info = lu_of_any_shape(context, a, pivots);
  if (twins.second != 0) restore_twin(twins, a, pivots);
  return info;
}

}  // namespace

template <class T>
[[gnu::noinline]] Index lu_of_small_square(const Context& context, const Matrix<T>& a,
                                           const Pivots& pivots) {
  alignas(kCacheLine) T space[kLargestDecidedOrder * kLargestDecidedOrder];
  const Matrix<T> given{space, a.rows, a.rows, a.rows};
  Index rows[kLargestDecidedOrder], info = 0;
  const auto small_lu = context.panels<T>().small_lu;
  Real<T> scale = small_lu != nullptr ? small_lu(a.data, a.ld, a.rows, space, rows) : 0;
  if (scale != 0) {
    const Pivots found = pivots;
    for (Index j = 0; j < a.rows; ++j) found.set(j, rows[j]);
  } else {
    copy(context, a, given);
    scale = magnitude(space[iamax<T>(context, {space, a.rows * a.rows})]);
    info = lu_of_any_shape(context, a, pivots);
  }
  if (info != 0 || !may_be_singular<T>(context, a, scale)) return info;
  return factor_if_singular<T>(given, a, pivots);
}

template <class T>
Index getrf(const Context& context, const Matrix<T>& a, const Pivots& pivots) {
  if (a.empty()) return 0;
  if (a.rows != a.columns) return lu_of_any_shape(context, a, pivots);
  if (a.rows <= tiny::kLargestLuInRegisters<T>) return tiny::getrf_in_registers(context, a, pivots);
  return a.rows <= kLargestDecidedOrder ? lu_of_small_square(context, a, pivots)
                                        : lu_of_large_square(context, a, pivots);
}

template <class T>
void getrs(const Context& context, const In<Matrix<const T>>& lu, const Pivots& pivots,
           const Matrix<T>& b) {
  if (b.empty()) return;
  // Transposed, the factors trade places, and the exchanges come last.
  const bool as_is = lu.by_columns();
  if (as_is && tiny::can_solve(b) && tiny::getrs(lu, pivots, b)) return;
  with_crew_for<T>(context, b.rows, b.columns, b.rows, [&, as_is] {
    if (as_is) exchange_rows(context, b, pivots, {0, b.rows});
    trsm(context, Triangle<const T>{lu, Uplo::kLower, as_is ? Diag::kUnit : Diag::kNonUnit}, b);
    trsm(context, Triangle<const T>{lu, Uplo::kUpper, as_is ? Diag::kNonUnit : Diag::kUnit}, b);
    if (!as_is) exchange_rows(context, b, pivots, {0, b.rows}, Direction::kBackward);
  });
}

#define KERF_INSTANTIATE(T)                                                           \
  template Index lu_of_small_square(const Context&, const Matrix<T>&, const Pivots&); \
  template Index getrf(const Context&, const Matrix<T>&, const Pivots&);              \
  template void getrs<T>(const Context&, const Matrix<const T>&, const Pivots&, const Matrix<T>&);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
