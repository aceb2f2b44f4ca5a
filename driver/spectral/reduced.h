// A general matrix on its way to bidiagonal form.
//
// The transpose of VT is the conjugate of V, and its columns are made as those of U are. So the right
// side's reflectors here are the conjugates of LAPACK's, and nothing else tells the sides apart.
#pragma once

#include "driver/lapack/lapack.h"
#include "driver/level3/copies.h"
#include "driver/spectral/condensed/condensed.h"

namespace kerf {

// A = Q * square if it is tall, and A = square * transpose(Q) if it is wide.
template <class T>
class Compressed {
 public:
  Compressed(const Context& context, const Matrix<T>& a, T* tau)
      : is_tall(a.rows >= a.columns), tall_(is_tall ? a : a.transposed()), tau_(tau) {
    geqrf(context, tall_, tau);
  }

  Reflectors<T> reflectors() const { return {tall_, tau_}; }

  // It may be the corner of A, and then takes the place of the reflectors.
  [[gnu::noinline]] void write_square(const Matrix<T>& square) const {
    const Matrix<T> r = is_tall ? square : square.transposed();
    for (Index j = 0; j < r.columns; ++j)
      for (Index i = 0; i < r.rows; ++i) r(i, j) = i <= j ? tall_(i, j) : 0;
  }

  const bool is_tall;

 private:
  Matrix<T> tall_;
  T* tau_;
};

// Whether that costs less than it saves.
inline bool is_worth_compressing(const Context& context, Index shorter, Index longer) {
  return longer > shorter && longer >= shorter * context.tuning.compressed_aspect_tenths / 10;
}

// A = Q * B * transpose(P), where B is real and bidiagonal.
template <class T>
class Bidiagonalized {
 public:
  using R = Real<T>;

  // Besides d, it takes so many elements, and one real number for each of d.
  static Index elements_for(Index rows, Index columns) {
    return 2 * min(rows, columns) + max(rows, columns);
  }

  Bidiagonalized(const Context& context, const Matrix<T>& a, R* d, R* e, T* elements)
      : b{d, e, min(a.rows, a.columns)},
        uplo(a.rows >= a.columns ? Uplo::kUpper : Uplo::kLower),
        a_(a),
        taus_(elements) {
    gebrd(context, a, d, e, taus_, taus_ + b.order, spare());
  }

  // Q or P. Those that made e begin one row further down.
  [[gnu::noinline]] Reflectors<T> reflectors(Side side) const {
    const bool is_left = side == Side::kLeft;
    const Matrix<T> v = is_left ? a_ : a_.transposed();
    const Index skipped = is_left == (uplo == Uplo::kUpper) ? 0 : 1;
    return {v.block({skipped, v.rows}, {0, b.order - skipped}), taus_ + (is_left ? 0 : b.order),
            kIsComplex<T> && !is_left};
  }
  // Free, and as long as A's longer side.
  T* spare() const { return taus_ + 2 * b.order; }

  const Condensed<R> b;
  const Uplo uplo;

 private:
  Matrix<T> a_;
  T* taus_;
};

}  // namespace kerf
