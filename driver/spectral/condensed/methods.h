// The choice between the QR iteration and divide and conquer, for a condensed matrix with memory at
// hand. A matrix of vectors is square, or else has no rows. Each returns whether it converged.
#pragma once

#include "driver/spectral/condensed/condensed.h"
#include "driver/spectral/spectral.h"

namespace kerf {

enum class Method {
  kIteration,
  kDivision,
  kRefinedDivision  // Bisection then gives the small values their digits.
};

template <class R>
Index bytes_for_tridiagonal(const Context& context, Method method, Index order, bool has_vectors);
template <class R>
[[nodiscard]] bool solve_tridiagonal(const Context& context, Method method, const Condensed<R>& t,
                                     const Matrix<R>& vectors, Room room);

template <class R>
Index bytes_for_bidiagonal(const Context& context, Index order, bool has_vectors);
template <class R>
[[nodiscard]] bool solve_bidiagonal(const Context& context, Accuracy accuracy,
                                    const Condensed<R>& b, Uplo uplo, const Matrix<R>& left,
                                    const Matrix<R>& right, Room room);

}  // namespace kerf
