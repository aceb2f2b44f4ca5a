// The Hermitian eigenproblem. A = Q * T * adjoint(Q), where T = Y * diagonal(values) * transpose(Y) is
// real and tridiagonal, and the vectors are Q * Y.
#include <optional>

#include "driver/blas.h"
#include "driver/lapack/lapack.h"
#include "driver/runtime/system.h"
#include "driver/spectral/back_transform.h"
#include "driver/spectral/condensed/bisection.h"
#include "driver/spectral/condensed/methods.h"
#include "driver/spectral/ranges.h"
#include "driver/spectral/scaling.h"

namespace kerf {
namespace {

// Whether the rows of a band differ so much in size that small values may be known to more digits than
// divide and conquer would keep. size_of(i, j) is for the diagonal and the one below it.
template <class Size>
bool is_graded(Index order, Size size_of) {
  constexpr double kLeastRatio = 1024;
  double least = std::numeric_limits<double>::max(), most = 0, above = 0;
  for (Index i = 0; i < order; ++i) {
    const double below = i + 1 < order ? size_of(i + 1, i) : 0, row = above + size_of(i, i) + below;
    if (row != 0) least = std::min(least, row);
    most = std::max(most, row);
    above = below;
  }
  return least < most / kLeastRatio;
}

// Real vectors, at the top of the columns that they will fill.
template <class T>
Matrix<Real<T>> real_within(const Matrix<T>& a) {
  return {parts_of(a.data), a.rows, a.columns, a.ld * kParts<T>};
}

// The sign that the reference's syevr gives, by either of its methods.
template <class R>
void make_largest_positive(const Context& context, const Matrix<R>& y) {
  for_each_column(y, [&](Index j) {
    if (y(iamax<R>(context, y.column(j)), j) < 0) scal(context, -1, y.column(j));
  });
}

// A, once it is reduced. Its methods return `info`, or nothing if they find no memory.
template <class T>
class Eigenproblem {
 public:
  using R = Real<T>;

  // `diagonal` has room for all the values.
  Eigenproblem(const Context& context, const Triangle<T>& a, R* diagonal, Work<T> work)
      : context_(context),
        a_(a),
        order_(a.order()),
        t_{diagonal, work.take_reals(order_ - 1), order_},
        tau_(work.take(order_ - 1)),
        lent_(work.rest()) {
    const Matrix<T> l = is_upper() ? a.matrix.transposed() : a.matrix;
    const bool may_be_graded =
        order_ > context.tuning.iterated_eigenvalues && is_graded(order_, [&](Index i, Index j) {
          return i == j ? magnitude(real(l(i, j))) : magnitude(l(i, j));
        });
    sytrd(context, a, t_.d, t_.e, tau_);
    is_graded_ = may_be_graded && is_graded(order_, [&](Index i, Index j) {
                   return magnitude(i == j ? t_.d[j] : t_.e[j]);
                 });
  }

  // An upper triangle is a lower one read backwards. This puts its reflectors in that order: in the
  // other triangle if that is free, and otherwise in the rows of its own.
  void arrange_reflectors(bool may_write_all) {
    reflectors_ = is_upper() && !may_write_all ? a_.matrix.transposed() : a_.matrix;
    if (!is_upper()) return;
    std::reverse(tau_, tau_ + order_ - 1);
    const View<T> from = a_.matrix.view().backwards(order_);
    for_each_column(a_.matrix, [&](Index j) {
      // In its own triangle, each pair is exchanged once.
      const Index end = may_write_all ? order_ : order_ - 1 - j;
      for (Index i = j + 2; i < end; ++i) exchange(reflectors_(i, j), from(i, j));
    });
  }

  // Finds all the values, and the vectors of some ranks.
  std::optional<Index> solve(Accuracy accuracy, Range ranks, const Matrix<T>& vectors) {
    const bool has_vectors = !vectors.empty(), is_in_a = vectors.data == a_.matrix.data;
    const Tuning& tuning = context_.tuning;
    const bool iterates =
        order_ <= (has_vectors ? tuning.iterated_order : tuning.iterated_eigenvalues) ||
        (is_graded_ && has_vectors && accuracy == Accuracy::kRelative);
    const Method method = iterates                     ? Method::kIteration
                          : is_graded_ && !has_vectors ? Method::kRefinedDivision
                                                       : Method::kDivision;
    // The reflectors need A to the end, and a few columns cannot hold Y.
    const bool is_staged = has_vectors && is_in_a, is_picked = has_vectors && ranks.size() < order_;
    const Index bytes = (is_staged ? Room::bytes_for<T>(order_, order_) : 0) +
                        (is_picked ? Room::bytes_for<R>(order_, order_) : 0) +
                        max(bytes_for_tridiagonal<R>(context_, method, order_, has_vectors),
                            has_vectors ? bytes_to_finish(vectors) : 0);
    Index info = 0;
    const auto in_room = [&](Room room) {
      const Matrix<T> z = is_staged ? room.take<T>(order_, order_) : vectors;
      const Matrix<R> y = is_picked ? room.take<R>(order_, order_) : real_within(z);
      info = solve_tridiagonal(context_, method, t_, y, room) ? 0 : 1;
      if (!has_vectors) return;
      if (!is_in_a && (order_ > 2 || is_picked))
        make_largest_positive(context_, y.columns_in(ranks));
      finish(y.columns_in(ranks), z, vectors, room);
    };
    return with_room(bytes, lent_, in_room) ? std::optional(info) : std::nullopt;
  }

  // All the values, and all the vectors or none, with no memory.
  Index solve_in_place(const Matrix<T>& vectors) {
    if (!vectors.empty()) {
      form_in_place(context_, reflectors(), vectors);
      if (is_upper()) {
        for (Index j = 0; j < order_; ++j) reverse(vectors.column(j));
        std::reverse(t_.d, t_.d + order_);
        std::reverse(t_.e, t_.e + order_ - 1);
      }
    }
    Basis<R> basis(context_, vectors);
    return iterate_tridiagonal(t_, kEpsilon<R>, basis) ? 0 : 1;
  }

  Range ranks_between(double low, double high) const {
    Range ranks{};
    in_lent_room(Bisection::bytes_for(order_), [&](Room room) {
      const Bisection bisection = Bisection::of_tridiagonal(context_, t_, room);
      ranks.begin = bisection.count_up_to(low);
      ranks.end = max(bisection.count_up_to(high), ranks.begin);
    });
    return ranks;
  }

  // `values` lies apart from T's diagonal.
  Index solve_for_some(Range ranks, R* values, const Matrix<T>& vectors) {
    const bool are_few = ranks.size() * context_.tuning.order_per_bisected_value <= order_;
    if (are_few && solve_for_few(ranks, values, vectors, /*must_finish=*/false) == 0) return 0;
    std::optional<Index> info = solve(Accuracy::kRelative, ranks, vectors);
    if (!info && ranks.size() < order_)
      return solve_for_few(ranks, values, vectors, /*must_finish=*/true);
    if (!info) info = solve_in_place(vectors);
    std::copy_n(t_.d + ranks.begin, ranks.size(), values);
    return *info;
  }

 private:
  bool is_upper() const { return a_.uplo == Uplo::kUpper; }
  Reflectors<T> reflectors() const {
    return {reflectors_.block({1, order_}, {0, order_ - 1}), tau_};
  }
  static void reverse(Vector<T> x) { std::reverse(x.data, x.data + x.size); }

  // For what fits syevr's least workspace.
  void in_lent_room(Index bytes, Callback<Room> body) const {
    [[maybe_unused]] const bool fits = with_room(bytes, lent_, body);
    KERF_INVARIANT(fits);
  }

  // Leaves T as it is. Returns the number of vectors that are not accurate, which are finished only if `must_finish`.
  Index solve_for_few(Range ranks, R* values, const Matrix<T>& vectors, bool must_finish) const {
    Index failures = 0;
    const Matrix<R> y = real_within(vectors);
    const auto in_room = [&](Room room) {
      std::fill_n(values, ranks.size(), 0);
      Bisection::of_tridiagonal(context_, t_, room)
          .refine(ranks.begin, Vector<R>{values, ranks.size()}, HUGE_VAL);
      if (vectors.empty()) return;
      failures = inverse_iteration(context_, t_, values, y, room);
      if (failures != 0 && !must_finish) return;
      make_largest_positive(context_, y);
      widen(y, vectors);
      reflect(context_, reflectors(), vectors.rows_in({1, order_}));
      for (Index j = 0; is_upper() && j < vectors.columns; ++j) reverse(vectors.column(j));
    };
    in_lent_room(Bisection::bytes_for(order_) + bytes_for_inverse_iteration<R>(order_), in_room);
    return failures;
  }

  // Z = Y, in the order of the reflectors' rows. Y may lie within Z.
  void widen(const Matrix<R>& y, const Matrix<T>& z) const {
    const bool is_there = !kIsComplex<T> && static_cast<void*>(y.data) == z.data;
    if (is_there && !is_upper()) return;
    for_each_column(z, [&](Index j) {
      R* const parts = parts_of(&z(0, j));
      for (Index i = order_ - 1; i >= 0 && !is_there; --i) {
        const R element = y.data[i + j * y.ld];
        if constexpr (kIsComplex<T>) parts[2 * i + 1] = 0;
        parts[kParts<T> * i] = element;
      }
      if (is_upper()) reverse(z.column(j));
    });
  }

  Index bytes_to_finish(const Matrix<T>& vectors) const {
    return bytes_to_transform_back<T>(context_, order_ - 1, order_ - 1, vectors.columns);
  }

  // vectors = Q * Y, by way of Z.
  void finish(const Matrix<R>& y, const Matrix<T>& z, const Matrix<T>& vectors, Room room) const {
    widen(y, z);
    transform_back(context_, reflectors(), z, order_, room);
    if (z.data == vectors.data && !is_upper()) return;
    for_each_column(z, [&](Index j) {
      if (z.data != vectors.data) std::copy_n(&z(0, j), order_, &vectors(0, j));
      if (is_upper()) reverse(vectors.column(j));
    });
  }

  const Context& context_;
  const Triangle<T> a_;
  const Index order_;
  const Condensed<R> t_;
  T* const tau_;
  const std::span<std::byte> lent_;
  Matrix<T> reflectors_{};
  bool is_graded_ = false;
};

// Scales A, and calls solve(factor, info), which may set the count of the values to scale back.
template <class T>
Index solve_scaled(const Context& context, const Triangle<T>& a, Real<T>* values,
                   const Index& count, const Matrix<T>& vectors, bool reference_iterates,
                   Callback<Real<T>, Index&> solve) {
  const Index order = a.order();
  if (order == 0) return 0;
  return with_spectral_crew<T>(context, order, order / 2, vectors.empty() ? 0 : 2 * order, [&] {
    const Scaling<Real<T>> scaling = scale_into_range(context, a.matrix, a.uplo);
    if (!scaling.is_finite()) {
      fill_with_nan<Real<T>>({values, count, 1, count});
      fill_with_nan(vectors.columns_in({0, count}));
      return count == 0
                 ? 1
                 : info_if_not_finite(order, reference_iterates && std::isnan(scaling.largest));
    }
    Index info = 0;
    solve(scaling.factor, info);
    scal(context, 1 / scaling.factor, Vector<Real<T>>{values, count});
    return info;
  });
}

}  // namespace

template <class T>
Index syev(const Context& context, const Triangle<T>& a, Accuracy accuracy, Real<T>* values,
           const Matrix<T>& vectors, Work<T> work) {
  if (a.order() == 1 && std::isfinite(real(a.matrix(0, 0)))) {
    values[0] = real(a.matrix(0, 0));
    if (!vectors.empty()) vectors(0, 0) = 1;
    return 0;
  }
  const bool reference_iterates = vectors.empty() || accuracy == Accuracy::kRelative ||
                                  a.order() <= context.tuning.iterated_order;
  return solve_scaled<T>(
      context, a, values, a.order(), vectors, reference_iterates, [&](Real<T>, Index& info) {
        Eigenproblem<T> problem(context, a, values, work);
        if (!vectors.empty()) problem.arrange_reflectors(/*may_write_all=*/true);
        const std::optional<Index> solved = problem.solve(accuracy, {0, a.order()}, vectors);
        info = solved ? *solved : problem.solve_in_place(vectors);
      });
}

template <class T>
Index syevr(const Context& context, const Triangle<T>& a, const Selection& selection,
            Real<T>* values, const Matrix<T>& vectors, Index& found, Work<T> work) {
  using R = Real<T>;
  found = selection.is_by_value ? 0 : selection.ranks.size();
  const Index info = solve_scaled<T>(
      context, a, values, found, vectors, vectors.empty(), [&](R factor, Index& own) {
        R* const diagonal = work.take_reals(a.order());
        Eigenproblem<T> problem(context, a, diagonal, work);
        const Range ranks = selection.is_by_value ? problem.ranks_between(selection.low * factor,
                                                                          selection.high * factor)
                                                  : selection.ranks;
        found = ranks.size();
        if (found == 0) return;
        if (!vectors.empty()) problem.arrange_reflectors(/*may_write_all=*/false);
        own = problem.solve_for_some(ranks, values, vectors.columns_in({0, found}));
      });
  // Rounding must not move a value out of the interval that it was counted in.
  for (Index i = 0; selection.is_by_value && i < found; ++i) {
    const KeepErrno keep;
    const auto low = static_cast<R>(selection.low), high = static_cast<R>(selection.high);
    values[i] = values[i] <= low ? std::nextafter(low, high) : std::min(values[i], high);
  }
  return info;
}

#define KERF_INSTANTIATE(T)                                                                     \
  template Index syev(const Context&, const Triangle<T>&, Accuracy, Real<T>*, const Matrix<T>&, \
                      Work<T>);                                                                 \
  template Index syevr(const Context&, const Triangle<T>&, const Selection&, Real<T>*,          \
                       const Matrix<T>&, Index&, Work<T>);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
