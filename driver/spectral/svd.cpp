// The singular value decomposition. A = Q * B * transpose(P), where B = X * diagonal(values) *
// transpose(Y) is real and bidiagonal. Then U = Q * X, and the transpose of VT is P * Y.
#include "driver/blas.h"
#include "driver/spectral/back_transform.h"
#include "driver/spectral/condensed/methods.h"
#include "driver/spectral/ranges.h"
#include "driver/spectral/reduced.h"
#include "driver/spectral/scaling.h"

namespace kerf {
namespace {

constexpr Side kSides[] = {Side::kLeft, Side::kRight};

// One for each side.
template <class T>
struct Factors {
  Matrix<T> left, right;

  Matrix<T>& operator[](Side side) { return side == Side::kLeft ? left : right; }
  bool any() const { return !left.empty() || !right.empty(); }
};

// To the corner of a matrix of any type and layout.
template <class T, class From>
void write_corner(const Context& context, const Matrix<From>& from, const Matrix<T>& to) {
  const Matrix<T> stored = to.by_columns() ? to : to.transposed();
  const Matrix<From> source = to.by_columns() ? from : from.transposed();
  const auto write = [&](Range columns) {
    if constexpr (std::is_same_v<T, From>) {
      copy(context, source.columns_in(columns), stored.block({0, source.rows}, columns));
    } else {
      for (Index j = columns.begin; j < columns.end; ++j)
        for (Index i = 0; i < source.rows; ++i) stored(i, j) = source(i, j);
    }
  };
  for_each_range_by_traffic({0, source.columns}, kCacheLine / 4,
                            4 * from.rows * from.columns * kBytes<T>, write);
}

template <class T>
class Decomposition {
 public:
  using R = Real<T>;

  Decomposition(const Context& context, const Matrix<T>& a, Accuracy accuracy, R* values,
                const Factors<T>& factors)
      : context_(context),
        a_(a),
        order_(min(a.rows, a.columns)),
        long_side_(a.rows >= a.columns ? Side::kLeft : Side::kRight),
        accuracy_(factors.any() ? accuracy : Accuracy::kRelative),
        values_(values),
        factors_(factors) {}

  Index run(Work<T> work) {
    bool converged = false;
    if (!with_room(bytes(), work.rest(), [&](Room room) { converged = solve(room); }))
      converged = solve_in_place(work);
    return converged ? 0 : 1;
  }

 private:
  // Where its condensed matrix would get the reference's signs, it takes the reference's steps to it.
  bool follows_reference() const {
    return factors_.any() &&
           (order_ <= context_.tuning.iterated_order || accuracy_ == Accuracy::kAbsolute);
  }
  bool compresses() const {
    const Index longer = max(a_.rows, a_.columns);
    if (!follows_reference()) return is_worth_compressing(context_, order_, longer);
    const Index least = accuracy_ == Accuracy::kRelative ? least_long_side(order_)
                        : kIsComplex<T>                  ? order_ * 17 / 9
                                                         : order_ * 11 / 6;
    return longer > order_ && longer >= least;
  }
  bool lies_in_a(const Matrix<T>& factor) const {
    return !factor.empty() && factor.data == a_.data;
  }
  static Matrix<T> as_stored(const Matrix<T>& a) { return a.by_columns() ? a : a.transposed(); }

  Index bytes() {
    const Index k = order_, longer = compresses() ? k : max(a_.rows, a_.columns);
    Index held =
        Room::bytes_for<R>(k) + Room::bytes_for<T>(Bidiagonalized<T>::elements_for(longer, k));
    if (compresses()) held += Room::bytes_for<T>(k) + Room::bytes_for<T>(k, k);
    Index passing = bytes_for_bidiagonal<R>(context_, k, factors_.any());
    for (const Side side : kSides) {
      const Matrix<T>& factor = factors_[side];
      if (factor.empty()) continue;
      held += Room::bytes_for<R>(k, k);
      if (lies_in_a(factor))
        held += Room::bytes_for<T>(as_stored(factor).rows, as_stored(factor).columns);
      passing = std::max({passing, bytes_to_transform_back<T>(context_, k, k, k),
                          bytes_to_transform_back<T>(context_, factor.rows, k, factor.columns)});
    }
    return held + passing;
  }

  bool solve(Room room) {
    // The reflectors need A to the end.
    Factors<T> staged = factors_;
    for (const Side side : kSides) {
      if (!lies_in_a(factors_[side])) continue;
      const Matrix<T> stored =
          room.take<T>(as_stored(staged[side]).rows, as_stored(staged[side]).columns);
      staged[side] = side == Side::kLeft ? stored : stored.transposed();
    }
    const bool converged =
        compresses() ? compress_and_solve(staged, room) : reduce_and_solve(a_, staged, room);
    for (const Side side : kSides)
      if (lies_in_a(factors_[side])) write_corner(context_, staged[side], factors_[side]);
    return converged;
  }

  bool compress_and_solve(Factors<T> factors, Room room) const {
    const Compressed<T> compressed(context_, a_, room.take<T>(order_));
    const Matrix<T> square = room.take<T>(order_, order_), whole = factors[long_side_];
    if (!whole.empty()) factors[long_side_] = whole.split(order_).a11;
    // An upper triangle that is bidiagonal already loses no digits, so a lower one is transposed.
    const bool transposes = !compressed.is_tall && !follows_reference();
    compressed.write_square(transposes ? square.transposed() : square);
    if (transposes) std::swap(factors.left, factors.right);
    const bool converged = reduce_and_solve(square, factors, room);
    if (!whole.empty()) transform_back(context_, compressed.reflectors(), whole, order_, room);
    return converged;
  }

  bool reduce_and_solve(const Matrix<T>& a, Factors<T> factors, Room room) const {
    R* const e = room.take<R>(order_);
    const Bidiagonalized<T> reduced(
        context_, a, values_, e, room.take<T>(Bidiagonalized<T>::elements_for(a.rows, a.columns)));
    Factors<R> real_factors{};
    for (const Side side : kSides)
      if (!factors[side].empty()) real_factors[side] = room.take<R>(order_, order_);
    const bool converged = solve_bidiagonal(context_, accuracy_, reduced.b, reduced.uplo,
                                            real_factors.left, real_factors.right, room);
    for (const Side side : kSides) {
      if (factors[side].empty()) continue;
      write_corner(context_, real_factors[side], factors[side]);
      transform_back(context_, reduced.reflectors(side), factors[side], order_, room);
    }
    return converged;
  }

  // With no memory, Q and P are formed in the factors, and the QR iteration rotates them there.
  [[gnu::cold]] bool solve_in_place(Work<T> work) {
    R* const e = work.take_reals(order_);
    const Side short_side = long_side_ == Side::kLeft ? Side::kRight : Side::kLeft;
    const Matrix<T> whole = factors_[long_side_];
    Matrix<T> a = a_;
    const bool must_compress = work.size() < Bidiagonalized<T>::elements_for(a.rows, a.columns);
    if (must_compress) {
      // Only gesdd gets here with vectors on the long side, and it has the short side's too.
      const Compressed<T> compressed(context_, a_, Work<T>(work).take(order_));
      a = whole.empty() ? a_.split(order_).a11 : as_stored(factors_[short_side]);
      compressed.write_square(a);
      if (!whole.empty()) form_in_place(context_, compressed.reflectors(), whole);
    }
    const Bidiagonalized<T> reduced(context_, a, values_, e,
                                    work.take(Bidiagonalized<T>::elements_for(a.rows, a.columns)));
    // The factor that overwrites the reflectors comes last.
    const bool is_long_last = !whole.empty() && whole.data == a.data;
    for (const Side side :
         {is_long_last ? short_side : long_side_, is_long_last ? long_side_ : short_side}) {
      if (factors_[side].empty()) continue;
      const Reflectors<T> q = reduced.reflectors(side);
      if (must_compress && side == long_side_) {
        const Range columns{order_ - q.v.rows, order_};
        reflect(context_, q.adjoint().conjugate(), whole.columns_in(columns).transposed());
      } else {
        form_in_place(context_, q, factors_[side]);
      }
    }
    Basis<R> left(context_, factors_.left), right(context_, factors_.right);
    return iterate_bidiagonal(reduced.b, reduced.uplo, kEpsilon<R>, left, right);
  }

  const Context& context_;
  const Matrix<T> a_;
  const Index order_;
  const Side long_side_;
  const Accuracy accuracy_;
  R* const values_;
  Factors<T> factors_;
};

}  // namespace

template <class T>
Index gesvd(const Context& context, const Matrix<T>& a, Accuracy accuracy, Real<T>* values,
            const Matrix<T>& u, const Matrix<T>& vt, Work<T> work) {
  const Index order = min(a.rows, a.columns), longer = max(a.rows, a.columns);
  if (order == 0) return 0;
  if constexpr (!kIsComplex<T>)
    if (longer == 2 && order == 2 && decompose_order_2(a, values, u, vt)) return 0;
  return with_spectral_crew<T>(context, longer, order, max(u.columns, vt.rows), [&] {
    const Scaling<Real<T>> scaling = scale_into_range(context, a);
    if (!scaling.is_finite()) {
      fill_with_nan<Real<T>>({values, order, 1, order});
      fill_with_nan(u);
      fill_with_nan(vt);
      // gesdd blames its fourth argument for a NaN.
      const bool blames_a = accuracy == Accuracy::kAbsolute && std::isnan(scaling.largest);
      return blames_a ? -4 : info_if_not_finite(order, !u.empty() || !vt.empty());
    }
    const Index info =
        Decomposition<T>(context, a, accuracy, values, {u, vt.transposed()}).run(work);
    scal(context, 1 / scaling.factor, Vector<Real<T>>{values, order});
    return info;
  });
}

#define KERF_INSTANTIATE(T)                                                                    \
  template Index gesvd(const Context&, const Matrix<T>&, Accuracy, Real<T>*, const Matrix<T>&, \
                       const Matrix<T>&, Work<T>);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
