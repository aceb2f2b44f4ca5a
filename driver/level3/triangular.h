// trsm and trmm. The triangle stands on the side of B on which it is written.
#pragma once

#include "driver/matrix.h"
#include "kernel/context.h"

namespace kerf {

// B = alpha * B * A, or alpha * B * inverse(A). Sizes may be 0.
template <class T>
void trxm(const Context& context, Operation operation, const Matrix<T>& b,
          const In<Triangle<const T>>& a, In<T> alpha);

// B = alpha * A * B, or alpha * inverse(A) * B.
template <class T>
[[gnu::noinline]] void trxm(const Context& context, Operation operation,
                            const In<Triangle<const T>>& a, const Matrix<T>& b, In<T> alpha) {
  trxm(context, operation, b.transposed(), a.transposed(), alpha);
}

template <class Left, class Right, class Scalar = int>
KERF_INLINE void trsm(const Context& context, const Left& left, const Right& right,
                      Scalar alpha = 1) {
  trxm(context, Operation::kSolve, left, right, alpha);
}

template <class Left, class Right, class Scalar = int>
KERF_INLINE void trmm(const Context& context, const Left& left, const Right& right,
                      Scalar alpha = 1) {
  trxm(context, Operation::kMultiply, left, right, alpha);
}

}  // namespace kerf
