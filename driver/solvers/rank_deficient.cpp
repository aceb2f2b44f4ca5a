// Least squares by a complete orthogonal factorization. Pivoted QR tells the rank, and reflectors from the
// right then clear the rest of R:
//
//   A * P = Q * [R11 R12] = Q * [U 0] * Z,   and so   X = P * adjoint(Z) * [inverse(U) * adjoint(Q1) * B]
//               [ 0   0 ]       [0 0]                                      [            0               ]
#include "driver/blas.h"
#include "driver/lapack/modulus.h"
#include "driver/lapack/range.h"
#include "driver/lapack/square.h"
#include "driver/solvers/solvers.h"

namespace kerf {
namespace {

// An estimate of the largest or smallest singular value of a triangle that grows by a column at a time
// (Bischof, 1990). It is the length of adjoint(x) * R, for a unit vector x.
template <class T>
struct GrowingEstimate {
  using R = Real<T>;

  Extreme extreme;
  T* x;
  R value;

  // The best of the vectors (s * x, c) is a singular vector of [f g; 0 h].
  [[gnu::noinline]] void take_column(const Context& context, Vector<const T> above, R diagonal) {
    const T along = dot<T>(context, {x, above.size}, above, /*conjugate_x=*/true);
    const R size = larger(larger(value, modulus(along)), magnitude(diagonal));
    const R unit = power_of_two_under(size, std::numeric_limits<R>::min());
    const R f = value / unit, g = modulus(along) / unit, h = magnitude(diagonal) / unit;
    const R largest = (modulus<Complex<R>>({f + h, g}) + modulus<Complex<R>>({f - h, g})) / 2;
    const Complex<R> twice{(f - h) * (f + h) + g * g,
                           2 * g * h};  // It has twice the vector's angle.
    const R sum = modulus(twice) + magnitude(twice.re);
    Complex<R> vector = direction_of<Complex<R>>(twice.re >= 0 ? Complex<R>{sum, twice.im}
                                                               : Complex<R>{twice.im, sum});
    if (extreme == Extreme::kLargest) {
      value = largest * unit;
    } else {
      value = largest == 0 ? 0
              : f < h      ? value * (h / largest)
                           : magnitude(diagonal) * (f / largest);
      vector = {-vector.im, vector.re};
    }
    scal<T>(context, vector.re * direction_of(along), {x, above.size});
    x[above.size] = vector.im * direction_of(diagonal);
  }
};

// `work` has room for two columns.
template <class T>
Index find_rank(const Context& context, const Matrix<T>& r, Real<T> rcond, T* work) {
  const Index most = min(r.rows, r.columns);
  if (r(0, 0) == T(0)) return 0;
  GrowingEstimate<T> smallest{Extreme::kSmallest, work, magnitude(r(0, 0))};
  GrowingEstimate<T> largest{Extreme::kLargest, work + most, smallest.value};
  smallest.x[0] = largest.x[0] = 1;
  for (Index rank = 1; rank < most; ++rank) {
    for (GrowingEstimate<T>* estimate : {&smallest, &largest})
      estimate->take_column(context, r.column(rank).part({0, rank}), real(r(rank, rank)));
    if (!(largest.value * rcond <= smallest.value)) return rank;
  }
  return most;
}

// The reflectors of Z, H(i) = I - tau(i) * v * adjoint(v). That v has a 1 in place i, and row i of R12
// in the last places. They act on R from the right, last first.
template <class T>
class RightReflectors {
 public:
  RightReflectors(const Context& context, const Matrix<T>& r, T* tau)
      : context_(context),
        r_(r),
        tail_{r.rows, r.columns},
        bands_(Partition::by({0, r.rows}, reflectors_in_a_block<T>(context), 1)),
        tau_(tau) {}

  // Makes them, of [R11 R12].
  void clear_tail() const {
    for (Index turn = bands_.count() - 1; turn >= 0; --turn) {
      const Range band = bands_[turn];
      for (Index i = band.end - 1; i >= band.begin; --i) clear_row(i, {band.begin, i});
      reflect_as_block(band, Side::kRight, r_.rows_in({0, band.begin}));
    }
  }

  // X = adjoint(Z) * X
  void undo(const Matrix<T>& x) const {
    for (const Range band : bands_) reflect_as_block(band, Side::kLeft, x.transposed());
  }

 private:
  void clear_row(Index i, Range above) const {
    const Vector<T> v = r_.row(i).part(tail_);
    for (Index j = 0; kIsComplex<T> && j < v.size; ++j) v[j] = conjugate(v[j]);
    const Reflector<T> h = make_reflector(context_, conjugate(r_(i, i)), v);
    r_(i, i) = h.beta;
    tau_[i] = h.tau;
    T sums[Square<T>::kLargestOrder];
    const Vector<T> w{sums, above.size()}, own = r_.column(i).part(above);
    for (Index k = 0; k < w.size; ++k) w[k] = own[k];
    gemv(context_, 1, r_.block(above, tail_), v, 1, w);
    for (Index k = 0; k < w.size; ++k) own[k] = own[k] - h.tau * w[k];
    ger<T>(context_, -h.tau, w, v, /*conjugate_y=*/true, r_.block(above, tail_));
  }

  // C = C * H, or for the left side C = C * transpose(H), where the band's product is
  // H = I - V * F * adjoint(V), with a lower triangular F.
  [[gnu::noinline]] void reflect_as_block(Range band, Side side, const Matrix<T>& c) const {
    if (c.rows == 0) return;
    const Matrix<T> v = r_.block(band, tail_).transposed();
    const Square<T> f(band.size(), 0);
    gemm(context_, 1, v.adjoint(), v, 0, f.matrix);
    for (Index j = band.size() - 1; j >= 0; --j) {
      const Range below{j + 1, band.size()};
      f.matrix(j, j) = tau_[band.begin + j];
      scale_by_beta(context_, -f.matrix(j, j), f.matrix.column(j).part(below));
      trxv(context_, Operation::kMultiply, lower(f.matrix).diagonal_block(below),
           f.matrix.column(j).part(below));
    }
    const bool is_left = side == Side::kLeft;
    const Partition parts = Partition::by({0, c.rows}, kRowsOnStack, 8);
    const auto finish = [&](Index part) {
      reflect_rows(v.conjugate(is_left), is_left ? lower(f.matrix).transposed() : lower(f.matrix),
                   c.block(parts[part], band), c.block(parts[part], tail_));
    };
    for_each_task(demand_for(cycles_for<T>(context_, c.rows, tail_.size(), 2 * band.size())),
                  parts.count(), finish);
  }

  static constexpr Index kRowsOnStack = (4 << 10) / kBytes<T> / Square<T>::kLargestOrder;

  void reflect_rows(const Matrix<T>& v, const Triangle<T>& f, const Matrix<T>& head,
                    const Matrix<T>& tail) const {
    alignas(kCacheLine) T space[kRowsOnStack * Square<T>::kLargestOrder];
    const Matrix<T> w{space, head.rows, head.columns, head.by_columns() ? head.rows : head.columns,
                      head.layout};
    copy(context_, head, w);
    gemm(context_, 1, tail, v, 1, w);
    trmm(context_, w, f);
    geadd(context_, -1, w, 1, head);
    gemm(context_, -1, w, v.adjoint(), 1, tail);
  }

  const Context& context_;
  const Matrix<T> r_;
  const Range tail_;
  const Partition bands_;
  T* tau_;
};

template <class T>
Index solve(const Context& context, const Matrix<T>& a, const Matrix<T>& b, const Pivots& order,
            Real<T> rcond, T* work, Real<T>* norms) {
  const Index most = min(a.rows, a.columns);
  T *const tau = work, *const rest = work + most;
  const Matrix<T> given = b.rows_in({0, a.rows}), x = b.rows_in({0, a.columns});
  const Real<T> a_factor = bring_into_range(context, a),
                b_factor = bring_into_range(context, given);
  geqp3(context, a, order, tau, {rest, norms});
  const Index rank = find_rank(context, a, rcond, rest);
  if (rank == 0) {
    scale_by_beta(context, 0, b);
    return 0;
  }
  const Matrix<T> r = a.rows_in({0, rank}), u = r.columns_in({0, rank});
  const RightReflectors<T> z(context, r, rest);
  if (rank < a.columns) z.clear_tail();
  reflect(context, Reflectors<T>{a.columns_in({0, most}), tau}.adjoint(), given);
  trsm(context, upper(u), x.rows_in({0, rank}));
  if (rank < a.columns) {
    scale_by_beta(context, 0, x.rows_in({rank, x.rows}));
    z.undo(x);
  }
  for (Index c = 0; c < x.columns; ++c) {
    for (Index i = 0; i < x.rows; ++i) work[order[i]] = x(i, c);
    for (Index i = 0; i < x.rows; ++i) x(i, c) = a_factor / b_factor * work[i];
  }
  for (Index j = 0; a_factor != 1 && j < rank; ++j)
    scal(context, 1 / a_factor, parts_of(u.column(j).part({0, j + 1})));
  return rank;
}

}  // namespace

template <class T>
Index gelsy(const Context& context, const Matrix<T>& a, const Matrix<T>& b, const Pivots& order,
            Real<T> rcond, T* work, Real<T>* norms) {
  if (a.empty() || b.columns == 0) return 0;
  return with_crew_for<T>(context, a.rows, a.columns, min(a.rows, a.columns) + 2 * b.columns,
                          [&] { return solve(context, a, b, order, rcond, work, norms); });
}

#define KERF_INSTANTIATE(T)                                                                  \
  template Index gelsy<T>(const Context&, const Matrix<T>&, const Matrix<T>&, const Pivots&, \
                          Real<T>, T*, Real<T>*);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
