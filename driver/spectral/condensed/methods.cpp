#include "driver/spectral/condensed/methods.h"

#include "driver/spectral/condensed/bisection.h"

namespace kerf {
namespace {

template <class R>
Basis<R> identity_basis(const Context& context, const Matrix<R>& vectors, Room& room) {
  for (Index j = 0; j < vectors.columns && !vectors.empty(); ++j) {
    std::fill_n(&vectors(0, j), vectors.rows, 0);
    vectors(j, j) = 1;
  }
  Basis<R> basis(context, vectors);
  basis.defer_rotations(room);
  return basis;
}

Method quickest_for_bidiagonal(const Tuning& tuning, Index order, bool has_vectors) {
  const Index most = has_vectors ? tuning.iterated_order : tuning.iterated_singular_values;
  return order <= most ? Method::kIteration : Method::kDivision;
}

// Whether the QR iteration would do without its shifts, to spare the smallest value.
template <class R>
bool is_ill_conditioned(const Condensed<R>& b) {
  return 100 * static_cast<R>(b.order) * least_singular_value(b) <= b.largest();
}

// Gives the values that are far below the largest the digits that an error beside that one cost them.
template <class R>
[[gnu::noinline]] void refine_small_values(const Bisection& bisection, Index first_rank,
                                           Vector<R> ascending) {
  constexpr R kLeastShareOfLargest = 1.0 / 16, kMostError = 64 * kEpsilon<R>;
  const R largest = std::max(-ascending[0], ascending[ascending.size - 1]);
  const R least = kLeastShareOfLargest * largest;
  Range small{0, 0};
  for (Index i = 0; i < ascending.size; ++i) {
    small.begin += ascending[i] <= -least;
    small.end += ascending[i] < least;
  }
  if (small.size() <= 0) return;
  bisection.refine(first_rank + small.begin, ascending.part(small), kMostError * largest);
  // Rounding may have moved one past its neighbour.
  for (Index i = max(small.begin, 1); i < ascending.size; ++i)
    ascending[i] = std::max(ascending[i], ascending[i - 1]);
}

}  // namespace

template <class R>
Index bytes_for_tridiagonal(const Context& context, Method method, Index order, bool has_vectors) {
  if (method == Method::kIteration)
    return has_vectors ? Basis<R>::bytes_to_defer(context, order) : 0;
  return Bisection::bytes_for(order) + bytes_to_divide<R>(context, order, has_vectors);
}

template <class R>
bool solve_tridiagonal(const Context& context, Method method, const Condensed<R>& t,
                       const Matrix<R>& vectors, Room room) {
  if (method == Method::kDivision) return divide_tridiagonal(context, t, vectors, room);
  if (method == Method::kRefinedDivision) {
    const Bisection bisection = Bisection::of_tridiagonal(context, t, room);
    if (!divide_tridiagonal(context, t, vectors, room)) return false;
    refine_small_values<R>(bisection, 0, {t.d, t.order});
    return true;
  }
  Basis<R> basis = identity_basis(context, vectors, room);
  return iterate_tridiagonal(t, kEpsilon<R>, basis);
}

template <class R>
Index bytes_for_bidiagonal(const Context& context, Index order, bool has_vectors) {
  const Method method = quickest_for_bidiagonal(context.tuning, order, has_vectors);
  return Bisection::bytes_for(order) +
         max(2 * bytes_for_tridiagonal<R>(context, Method::kIteration, order, has_vectors),
             bytes_for_tridiagonal<R>(context, method, order, has_vectors));
}

template <class R>
bool solve_bidiagonal(const Context& context, Accuracy accuracy, const Condensed<R>& b, Uplo uplo,
                      const Matrix<R>& left, const Matrix<R>& right, Room room) {
  const bool has_vectors = !left.empty() || !right.empty(), is_upper = uplo == Uplo::kUpper;
  const bool is_relative = accuracy == Accuracy::kRelative;
  const bool iterates =
      quickest_for_bidiagonal(context.tuning, b.order, has_vectors) == Method::kIteration ||
      (is_relative && has_vectors && is_ill_conditioned(b));
  const auto solve = [&] {
    if (!iterates)
      return divide_bidiagonal(context, b, is_upper ? left : right, is_upper ? right : left, room);
    Basis<R> u = identity_basis(context, left, room), v = identity_basis(context, right, room);
    // Of order 1, the reference's gesdd puts the sign in U.
    if (b.order == 1 && !is_relative) return iterate_bidiagonal(b, uplo, kEpsilon<R>, v, u);
    return iterate_bidiagonal(b, uplo, kEpsilon<R>, u, v);
  };
  if (!is_relative || b.order <= 2 || (iterates && has_vectors)) return solve();
  const Bisection bisection = Bisection::of_bidiagonal(context, b, room);
  if (!solve()) return false;
  refine_small_values<R>(bisection, b.order, {b.d + b.order - 1, b.order, -1});
  return true;
}

#define KERF_INSTANTIATE(R)                                                                      \
  template Index bytes_for_tridiagonal<R>(const Context&, Method, Index, bool);                  \
  template bool solve_tridiagonal(const Context&, Method, const Condensed<R>&, const Matrix<R>&, \
                                  Room);                                                         \
  template Index bytes_for_bidiagonal<R>(const Context&, Index, bool);                           \
  template bool solve_bidiagonal(const Context&, Accuracy, const Condensed<R>&, Uplo,            \
                                 const Matrix<R>&, const Matrix<R>&, Room);
KERF_INSTANTIATE(float)
KERF_INSTANTIATE(double)

}  // namespace kerf
