// What every driver does first: it looks for NaN and Inf, and brings the matrix into range.
#pragma once

#include "driver/matrix.h"
#include "kernel/context.h"

namespace kerf {

template <class R>
struct Scaling {
  R largest;     // Of the real and imaginary parts, before scaling. It is NaN if any is.
  R factor = 1;  // A power of two.

  bool is_finite() const { return __builtin_isfinite(largest); }
};

// Scales a finite matrix if a product of two of its largest elements would be near an end of the range.
// Of a Hermitian one, `stored` is the triangle.
template <class T>
Scaling<Real<T>> scale_into_range(const Context& context, const Matrix<T>& a,
                                  Uplo stored = Uplo::kAll);

template <class T>
void fill_with_nan(const Matrix<T>& a) {
  for (Index j = 0; j < a.columns; ++j)
    for (Index i = 0; i < a.rows; ++i) a(i, j) = std::numeric_limits<Real<T>>::quiet_NaN();
}

// For a matrix that is not finite. Programs must not meet an error where the reference gives them NaN, so
// there is one only where its QR iteration would report that it has failed, which takes order 3.
constexpr Index info_if_not_finite(Index order, bool reference_fails) {
  return order > 2 && reference_fails ? 1 : 0;
}

}  // namespace kerf
