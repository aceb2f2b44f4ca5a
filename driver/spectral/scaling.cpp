#include "driver/spectral/scaling.h"

#include "driver/lapack/lapack.h"
#include "driver/level1/vectors.h"
#include "driver/spectral/condensed/rotation.h"

namespace kerf {
namespace {

// The real numbers of a column. A Hermitian matrix's leave out its diagonal.
template <class T>
Vector<Real<T>> numbers_in(const Matrix<T>& a, Uplo stored, Index j) {
  const Range rows{stored == Uplo::kLower ? j + 1 : 0, stored == Uplo::kUpper ? j : a.rows};
  return parts_of(a.column(j).part(rows));
}

// Complex moduli are slow to find, and could overflow.
template <class T>
Real<T> largest_part(const Context& context, const Matrix<T>& a, Uplo stored) {
  using R = Real<T>;
  const auto largest_in = [&](const Matrix<const R>& numbers) {
    return lange<R>(context, Norm::kLargest, numbers, nullptr);
  };
  if (stored == Uplo::kAll)
    return largest_in({parts_of(a.data), a.rows * kParts<T>, a.columns, a.ld * kParts<T>});
  if constexpr (kIsComplex<T>) {
    R largest = 0;
    for (Index j = 0; j < a.columns; ++j) {
      const Vector<R> column = numbers_in(a, stored, j);
      largest = larger(largest, magnitude(a(j, j).re));
      largest = larger(largest, largest_in({column.data, column.size, 1, column.size}));
    }
    return largest;
  } else {
    return lanhe<R>(context, Norm::kLargest, {a, stored}, nullptr);
  }
}

}  // namespace

template <class T>
Scaling<Real<T>> scale_into_range(const Context& context, const Matrix<T>& a, Uplo stored) {
  using R = Real<T>;
  constexpr R kMost = sizeof(R) == 4 ? 0x1p40 : 0x1p460;
  Scaling<R> scaling{largest_part(context, a, stored)};
  const R largest = scaling.largest;
  if (!scaling.is_finite() || largest == 0 || (largest >= 1 / kMost && largest <= kMost))
    return scaling;
  // No further down than is needed, which would lose the smallest elements.
  scaling.factor = (largest > 1 ? kMost : 1) / power_of_two_under(largest, kLeastNormal<R>);
  for (Index j = 0; j < a.columns; ++j) {
    scal(context, scaling.factor, numbers_in(a, stored, j));
    if (stored != Uplo::kAll) a(j, j) = scaling.factor * real(a(j, j));
  }
  return scaling;
}

#define KERF_INSTANTIATE(T) \
  template Scaling<Real<T>> scale_into_range(const Context&, const Matrix<T>&, Uplo);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
