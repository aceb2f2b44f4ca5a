#include "driver/lapack/range.h"

#include <cmath>

#include "driver/lapack/lapack.h"
#include "driver/level3/copies.h"
#include "driver/partition.h"
#include "driver/runtime/crew.h"

namespace kerf {
namespace {

// Of its real and imaginary parts. A NaN is passed over, unless it heads a column.
template <class T>
Real<T> largest_part(const Context& context, const Matrix<T>& a) {
  const Demand demand = demand_for_traffic(2 * a.rows * a.columns * kBytes<T>);
  const Partition shares =
      Partition::into({0, a.columns}, min(demand.threads, kMostReducedParts), 1);
  const auto part = [&](Index share) {
    Real<T> largest = 0;
    for (Index j = shares[share].begin; j < shares[share].end; ++j) {
      const Vector<Real<T>> parts = parts_of(a.column(j));
      largest = larger(largest, magnitude(parts[iamax<Real<T>>(context, parts)]));
    }
    return largest;
  };
  return reduce_parts(demand, shares.count(), part, larger<Real<T>>);
}

}  // namespace

template <class T>
Real<T> bring_into_range(const Context& context, const Matrix<T>& a) {
  using Limits = std::numeric_limits<Real<T>>;
  constexpr Real<T> kLeast = Limits::min() / Limits::epsilon();
  const Real<T> largest = largest_part(context, a);
  Real<T> factor = 1;
  if (largest > 0 && largest < kLeast) factor = kLeast / largest;
  if (largest > 1 / kLeast && std::isfinite(largest)) factor = 1 / kLeast / largest;
  scale_by_beta(context, factor, a);
  return factor;
}

#define KERF_INSTANTIATE(T) template Real<T> bring_into_range<T>(const Context&, const Matrix<T>&);
KERF_FOR_EACH_TYPE(KERF_INSTANTIATE)

}  // namespace kerf
