// Least squares for a matrix of any rank. With A = Q * B * transpose(P), and B real and bidiagonal,
// X = conjugate(P) * pseudoinverse(B) * adjoint(Q) * right-hand sides.
#include "driver/blas.h"
#include "driver/runtime/system.h"
#include "driver/spectral/back_transform.h"
#include "driver/spectral/condensed/methods.h"
#include "driver/spectral/ranges.h"
#include "driver/spectral/reduced.h"
#include "driver/spectral/scaling.h"

namespace kerf {
namespace {

// C = inverse(B) * C
template <class T>
void substitute(const Condensed<Real<T>>& b, Uplo uplo, const Matrix<T>& c) {
  const Index step = uplo == Uplo::kUpper ? -1 : 1, first = step > 0 ? 0 : b.order - 1;
  for (Index j = 0; j < c.columns; ++j) {
    T* const x = &c(0, j);
    for (Index i = first; i >= 0 && i < b.order; i += step) {
      const T known = i == first ? 0 : b.e[min(i, i - step)] * x[i - step];
      x[i] = (1 / b.d[i]) * (x[i] - known);
    }
  }
}

template <class T>
class LeastNorm {
 public:
  using R = Real<T>;

  LeastNorm(const Context& context, Index order, R cutoff, R* values, Work<T> work)
      : context_(context), order_(order), cutoff_(cutoff), values_(values), work_(work) {}

  void solve(const Matrix<T>& a, const Matrix<T>& b) {
    if (!is_worth_compressing(context_, order_, max(a.rows, a.columns)))
      return reduce_and_solve(a, b);
    const Matrix<T> top = b.rows_in({0, order_});
    if (a.rows >= a.columns) {
      const Compressed<T> compressed(context_, a, Work<T>(work_).take(order_));
      reflect(context_, compressed.reflectors().adjoint(), b);
      compressed.write_square(a.split(order_).a11);
      return reduce_and_solve(a.split(order_).a11, top);
    }
    // A wide matrix's reflectors are needed last, so its square needs a place of its own.
    const auto in_room = [&](Room room) {
      const Compressed<T> compressed(context_, a, room.take<T>(order_));
      const Matrix<T> square = room.take<T>(order_, order_);
      compressed.write_square(square);
      reduce_and_solve(square, top);
      scale_by_beta(context_, 0, b.rows_in({order_, b.rows}));
      reflect(context_, compressed.reflectors().conjugate(), b);
    };
    if (!with_room(Room::bytes_for<T>(order_) + Room::bytes_for<T>(order_, order_), {}, in_room))
      reduce_and_solve(a, b);
  }

  Index rank = 0;
  bool converged = true;

 private:
  void reduce_and_solve(const Matrix<T>& a, const Matrix<T>& b) {
    R* const e = work_.take_reals(order_);
    const Bidiagonalized<T> reduced(context_, a, values_, e,
                                    work_.take(Bidiagonalized<T>::elements_for(a.rows, a.columns)));
    const Reflectors<T> q = reduced.reflectors(Side::kLeft), p = reduced.reflectors(Side::kRight);
    reflect(context_, q.adjoint(), b.rows_in({a.rows - q.v.rows, a.rows}));
    const Matrix<T> top = b.rows_in({0, order_}), x = b.rows_in({0, a.columns});
    if (!solve_at_full_rank(reduced, top) && !solve_by_vectors(reduced, top))
      return solve_in_place(reduced, a, x);
    scale_by_beta(context_, 0, x.rows_in({order_, x.rows}));
    reflect(context_, p.conjugate(), x.rows_in({x.rows - p.v.rows, x.rows}));
  }

  Index rank_by(const R* values) const {
    return std::count_if(values, values + order_,
                         [&](R value) { return value > cutoff_ * *values; });
  }

  // Most problems have it, and then need no vectors. Otherwise nothing is changed.
  bool solve_at_full_rank(const Bidiagonalized<T>& reduced, const Matrix<T>& c) {
    const auto in_room = [&](Room room) {
      const Condensed<R> copied{room.take<R>(order_), room.take<R>(order_), order_};
      std::copy_n(reduced.b.d, order_, copied.d);
      std::copy_n(reduced.b.e, order_ - 1, copied.e);
      if (!solve_bidiagonal<R>(context_, Accuracy::kAbsolute, copied, reduced.uplo, {}, {}, room))
        return;
      rank = std::ranges::all_of(reduced.b.d, reduced.b.d + order_, has_safe_inverse<R>)
                 ? rank_by(copied.d)
                 : 0;
      if (rank < order_) return;
      substitute(reduced.b, reduced.uplo, c);
      std::copy_n(copied.d, order_, values_);
    };
    const Index bytes =
        2 * Room::bytes_for<R>(order_) + bytes_for_bidiagonal<R>(context_, order_, false);
    return with_room(bytes, work_.rest(), in_room) && rank == order_;
  }

  // Row i of C is divided by value i, or is 0 beyond the rank.
  void divide_by_values(const Matrix<T>& c) {
    rank = rank_by(values_);
    for (Index i = 0; i < order_; ++i)
      scale_by_beta<T>(context_, i < rank ? 1 / values_[i] : 0, c.row(i));
  }

  bool solve_by_vectors(const Bidiagonalized<T>& reduced, const Matrix<T>& c) {
    const auto in_room = [&](Room room) {
      const Matrix<R> u = room.take<R>(order_, order_), v = room.take<R>(order_, order_);
      converged =
          solve_bidiagonal(context_, Accuracy::kAbsolute, reduced.b, reduced.uplo, u, v, room);
      if (c.columns == 0) return divide_by_values(c);
      // The rows of a row-major complex matrix are real ones of twice the length.
      const auto as_real = [](const Matrix<T>& a) {
        return Matrix<R>{parts_of(a.data), a.rows, a.columns * kParts<T>, a.ld * kParts<T>,
                         a.layout};
      };
      const Matrix<T> given = room.take<T>(c.columns, order_).transposed();
      const Matrix<T> turned = room.take<T>(c.columns, order_).transposed();
      copy(context_, c, given);
      gemm(context_, 1, u.transposed(), as_real(given), 0, as_real(turned));
      divide_by_values(turned);
      gemm(context_, 1, v, as_real(turned), 0, as_real(given));
      copy(context_, given, c);
    };
    const Index bytes = 2 * Room::bytes_for<R>(order_, order_) +
                        max(bytes_for_bidiagonal<R>(context_, order_, true),
                            2 * Room::bytes_for<T>(c.columns, order_));
    return with_room(bytes, work_.rest(), in_room);
  }

  // With no memory, the QR iteration rotates the rows of the right-hand sides, and P where A was.
  [[gnu::cold]] void solve_in_place(const Bidiagonalized<T>& reduced, const Matrix<T>& a,
                                    const Matrix<T>& x) {
    const Matrix<T> p = a.rows_in({0, order_}).transposed(), top = x.rows_in({0, order_});
    form_in_place(context_, reduced.reflectors(Side::kRight), p);
    Basis<R> left(context_, top.transposed()), right(context_, p);
    converged = iterate_bidiagonal(reduced.b, reduced.uplo, kEpsilon<R>, left, right);
    divide_by_values(top);
    for (Index j = 0; j < x.columns; ++j) {
      std::copy_n(&top(0, j), order_, reduced.spare());
      gemv(context_, 1, p.conjugate(), Vector<T>{reduced.spare(), order_}, 0, x.column(j));
    }
  }

  const Context& context_;
  const Index order_;
  const R cutoff_;
  R* const values_;
  Work<T> work_;
};

// By the quotient of two powers of two, which may itself be out of range.
template <class T>
[[gnu::cold]] void rescale(const Matrix<T>& a, Real<T> times, Real<T> over) {
  const KeepErrno keep;
  const int exponent = std::ilogb(times) - std::ilogb(over);
  for (Index j = 0; j < a.columns; ++j)
    for (Real<T>& part : std::span(parts_of(&a(0, j)), a.rows * kParts<T>))
      part = std::scalbn(part, exponent);
}

}  // namespace

template <class T>
Index gelsd(const Context& context, const Matrix<T>& a, const Matrix<T>& b, Real<T> cutoff,
            Real<T>* values, Index& rank, Work<T> work) {
  using R = Real<T>;
  const Index order = min(a.rows, a.columns);
  rank = 0;
  if (order == 0) return 0;
  const Matrix<T> given = b.rows_in({0, a.rows}), x = b.rows_in({0, a.columns});
  return with_spectral_crew<T>(context, b.rows, order, b.columns, [&]() -> Index {
    const Scaling<R> of_a = scale_into_range(context, a);
    if (!of_a.is_finite()) {
      fill_with_nan<R>({values, order, 1, order});
      fill_with_nan(b);
      return 1;
    }
    if (of_a.largest == 0) {
      std::fill_n(values, order, 0);
      scale_by_beta(context, 0, b);
      return 0;
    }
    const Scaling<R> of_b = scale_into_range(context, given);
    const bool is_given = std::isgreater(cutoff, 0) && std::isless(cutoff, 1);
    LeastNorm<T> problem(context, order, is_given ? cutoff : kEpsilon<R> / 2, values, work);
    problem.solve(a, b);
    rank = problem.rank;
    if (of_a.factor != 1 || of_b.factor != 1) {
      rescale<R>({values, order, 1, order}, 1, of_a.factor);
      rescale(x, of_a.factor, of_b.factor);
      rescale(b.rows_in({x.rows, b.rows}), 1, of_b.factor);
    }
    return problem.converged ? 0 : 1;
  });
}

#define KERF_INSTANTIATE(T)                                                                   \
  template Index gelsd(const Context&, const Matrix<T>&, const Matrix<T>&, Real<T>, Real<T>*, \
                       Index&, Work<T>);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
