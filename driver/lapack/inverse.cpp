// Inverses in place. Each is found by solving X * A = I, as in the reference, since which side it
// is on decides which residual is small (Du Croz and Higham, 1992).
#include <cmath>

#include "driver/blas.h"
#include "driver/lapack/lapack.h"
#include "driver/lapack/look_ahead.h"
#include "driver/lapack/square.h"
#include "driver/lapack/tiny/tiny.h"
#include "driver/runtime/scratch.h"

namespace kerf {
namespace {

template <class T>
Index largest_square(const Context& context) {
  return max(1, context.tuning.inverse_panel / kParts<T>);
}

// It gives up if A holds an Inf or a NaN, which the zeros of X would spread.
template <class T>
[[gnu::noinline]] bool invert_on_stack(const Context& context, const Triangle<T>& a) {
  const Square<T> x(a.order(), 1);
  trsm(context, x.matrix, a);
  // Any of them reaches the row that has only its diagonal.
  const Index shortest = a.uplo == Uplo::kUpper ? a.order() - 1 : 0;
  for (Index j = 0; j < a.order() && a.order() > 1; ++j)
    if (j == shortest ? std::isnan(magnitude(x.matrix(j, j))) : x.matrix(shortest, j) != T(0))
      return false;
  copy(context, Triangle<const T>{x.matrix, a.uplo, a.diag}, a.matrix);
  return true;
}

// Calls first(triangle), which only reads it, and then second(), which overwrites it. With helpers
// the two run at once, and the first reads a copy. Large halves keep the threads busy without that.
template <class T, class First, class Second>
void read_then_overwrite(const Context& context, const Triangle<T>& a, First first, Second second) {
  const Index order = a.order(), bytes = order * order * kBytes<T>;
  if (order > largest_square<T>(context) && bytes <= Scratch::kLeastBytes && has_helpers()) {
    const Scratch scratch(bytes);
    const Matrix<T> kept{scratch.data<T>(), order, order, order, a.matrix.layout};
    if (kept.data != nullptr) {
      copy(context, a, kept);
      return both([&] { first(Triangle<T>{kept, a.uplo, a.diag}); }, second);
    }
  }
  first(a);
  second();
}

// inverse([A11 A12]) = [X11  -X11 * A12 * inverse(A22)]     For a lower triangle, 1 and 2 trade
//        ([    A22])   [      X22                     ]     places.
template <class T>
void invert(const Context& context, const Triangle<T>& a) {
  if (a.order() <= tiny::kLargestInverse<T>) return tiny::trtri(a);
  if (a.order() <= largest_square<T>(context) && invert_on_stack(context, a)) return;
  Range one{0, half_in_tiles(a.order())}, two{one.end, a.order()};
  if (a.uplo == Uplo::kLower) std::swap(one, two);
  const Matrix<T> a12 = a.matrix.block(one, two);
  const auto first_rows = [&](const Triangle<T>& a22) {
    invert(context, a.diagonal_block(one));
    trmm(context, a.diagonal_block(one), a12);
    trsm(context, a12, a22, -1);
  };
  read_then_overwrite(context, a.diagonal_block(two), first_rows,
                      [&] { invert(context, a.diagonal_block(two)); });
}

template <class T>
[[gnu::noinline]] void multiply_on_stack(const Context& context, const Matrix<T>& u) {
  const Square<T> x(u.rows, 0);
  copy(context, upper(u), x.matrix);
  trmm(context, x.matrix, upper(u).adjoint());
  finish_hermitian(true, 1, x.matrix);
  copy(context, upper(x.matrix), u);
}

// [U11 U12] [U11'     ]   [U11 * U11' + U12 * U12'   U12 * U22']
// [    U22] [U12' U22'] = [                          U22 * U22']
template <class T>
void multiply_by_adjoint(const Context& context, const Matrix<T>& u) {
  if (u.rows <= tiny::kLargestInverse<T>) return tiny::lauum(u);
  if (u.rows <= largest_square<T>(context)) return multiply_on_stack(context, u);
  const typename Matrix<T>::Quarters parts = u.split(half_in_tiles(u.rows));
  const auto first_rows = [&](const Triangle<T>& u22) {
    multiply_by_adjoint(context, parts.a11);
    herk(context, 1, parts.a12, 1, upper(parts.a11));
    trmm(context, parts.a12, u22.adjoint());
  };
  read_then_overwrite(context, upper(parts.a22), first_rows,
                      [&] { multiply_by_adjoint(context, parts.a22); });
}

template <class T>
[[gnu::noinline]] void invert_factors_on_stack(const Context& context, const Matrix<T>& lu) {
  const Square<T> x(lu.rows, 1);
  trsm(context, x.matrix, upper(lu));
  trsm(context, x.matrix, lower(lu).with_unit_diagonal());
  copy(context, x.matrix, lu);
}

// Solves X * L = W, where A holds the upper triangle W, and L beneath it. X takes the place of
// both, from right to left, so each column of L is moved out of its way first.
template <class T>
class SolveInPlace {
 public:
  SolveInPlace(const Context& context, const Matrix<T>& a) : context_(context), a_(a) {}

  // `work` has room for a column.
  void run(T* work) const {
    constexpr Index kBlocksInAPanel = 4;
    const Index width = largest_square<T>(context_);
    const Panels panels{a_.columns, kBlocksInAPanel * width};
    const Scratch scratch(a_.rows * panels.width * kBytes<T>);
    for (Index count = panels.count(); count > 0; --count) {
      const Range panel = panels[count - 1], beyond{panel.end, a_.columns};
      const Matrix<T> l{scratch.data<T>(), a_.rows, panel.size(), a_.rows};
      if (l.data != nullptr) {
        move_out(panel, l);
        subtract(beyond, l, panel);
      }
      for (Index first = round_down(panel.size() - 1, width); first >= 0; first -= width) {
        const Range block{panel.begin + first, min(panel.begin + first + width, panel.end)};
        if (l.data == nullptr) {
          finish_by_columns(block, panel.end, work);
          continue;
        }
        const Matrix<T> own = l.columns_in({first, first + block.size()});
        subtract({block.end, panel.end}, own, block);
        trsm(context_, a_.columns_in(block), lower(own.rows_in(block)).with_unit_diagonal());
      }
    }
  }

 private:
  // L's part of these columns. Zeros take its place.
  void move_out(Range columns, const Matrix<T>& l) const {
    const Demand demand =
        demand_for_traffic(3 * (a_.rows - columns.begin) * columns.size() * kBytes<T>);
    for_each_task(demand, columns.size(), [&](Index own) {
      const Range rows{columns.begin + own + 1, a_.rows};
      const Vector<T> from = a_.column(columns.begin + own).part(rows);
      copy(context_, from, l.column(own).part(rows));
      scale_by_beta(context_, 0, from);
    });
  }

  void subtract(Range solved, const Matrix<T>& l, Range columns) const {
    if (solved.size() > 0)
      gemm_part(context_, -1, a_.columns_in(solved), l.rows_in(solved), 1, a_.columns_in(columns));
  }

  // The same bits with no memory.
  [[gnu::noinline]] void finish_by_columns(Range block, Index end_of_panel, T* work) const {
    const Square<T> diagonal(block.size(), 0);
    copy(context_, lower(a_.block(block, block)).with_unit_diagonal(), diagonal.matrix);
    const Matrix<T> l{work, a_.rows, 1, a_.rows};
    for (Index j = block.begin; j < block.end; ++j) {
      move_out({j, j + 1}, l);
      subtract({end_of_panel, a_.columns}, l, {j, j + 1});
      subtract({block.end, end_of_panel}, l, {j, j + 1});
    }
    trsm(context_, a_.columns_in(block), lower(diagonal.matrix).with_unit_diagonal());
  }

  const Context& context_;
  Matrix<T> a_;
};

}  // namespace

template <class T>
Index trtri(const Context& context, const Triangle<T>& a) {
  const Index zero = first_zero_on_diagonal(a);
  if (zero == 0 && a.order() != 0)
    with_crew_for<T>(context, a.order(), a.order(), a.order() / 6, [&] { invert(context, a); });
  return zero;
}

// adjoint(L) * L is the transpose of U * adjoint(U), where U is transpose(L).
template <class T>
void lauum(const Context& context, const Triangle<T>& a) {
  if (a.order() == 0) return;
  with_crew_for<T>(context, a.order(), a.order(), a.order() / 6, [&] {
    multiply_by_adjoint(context, a.uplo == Uplo::kUpper ? a.matrix : a.matrix.transposed());
  });
}

// A small X * L - I gives A's inverse a small residual, where a small X * U - I would not.
template <class T>
Index potri(const Context& context, const Triangle<T>& factor) {
  return with_crew_for<T>(context, factor.order(), factor.order(), factor.order() / 3, [&] {
    const Index info = trtri(context, factor.uplo == Uplo::kLower ? factor : factor.transposed());
    if (info == 0) lauum(context, factor);
    return info;
  });
}

// inverse(A) = inverse(U) * inverse(L) * P
template <class T>
Index getri(const Context& context, const Matrix<T>& lu, const Pivots& pivots, T* work) {
  const Index zero = first_zero_on_diagonal(upper(lu));
  if (zero != 0 || lu.empty()) return zero;
  if (lu.rows <= tiny::kLargestInverse<T>) {
    tiny::getri(lu, pivots);
    return 0;
  }
  with_crew_for<T>(context, lu.rows, lu.rows, 2 * lu.rows / 3, [&, work] {
    if (lu.rows <= largest_square<T>(context)) {
      invert_factors_on_stack(context, lu);
    } else {
      invert(context, upper(lu));
      SolveInPlace<T>(context, lu).run(work);
    }
    exchange_rows(context, lu.transposed(), pivots, {0, lu.rows - 1}, Direction::kBackward);
  });
  return 0;
}

#define KERF_INSTANTIATE(T)                                 \
  template Index trtri(const Context&, const Triangle<T>&); \
  template void lauum(const Context&, const Triangle<T>&);  \
  template Index potri(const Context&, const Triangle<T>&); \
  template Index getri(const Context&, const Matrix<T>&, const Pivots&, T*);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
