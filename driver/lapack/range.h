// Keeping numbers away from the ends of their range.
#pragma once

#include <algorithm>
#include <cstdint>

#include "driver/matrix.h"
#include "kernel/context.h"

namespace kerf {

// The greatest that is no larger than x, or else than `least`, which is itself one.
template <class R>
KERF_INLINE R power_of_two_under(R x, R least) {
  using Bits = std::conditional_t<sizeof(R) == 4, std::uint32_t, std::uint64_t>;
  const Bits exponent = __builtin_bit_cast(Bits, std::numeric_limits<R>::infinity());
  return std::max(__builtin_bit_cast(R, __builtin_bit_cast(Bits, x) & exponent), least);
}

// Scales a column-major matrix that is so near an end of the range that its factorization would overflow, or lose
// digits. Returns the factor. The limits are the reference's, since the caller sees the factors.
template <class T>
Real<T> bring_into_range(const Context& context, const Matrix<T>& a);

}  // namespace kerf
