// A small square matrix on the stack, for the algorithms that cannot work in place.
#pragma once

#include "driver/matrix.h"
#include "kernel/limits.h"

namespace kerf {

template <class T>
class Square {
 public:
  static constexpr Index kLargestOrder = kLargestSquare / kParts<T>;

  // It starts as `diagonal` times the identity.
  Square(Index order, In<T> diagonal, Layout layout = Layout::kColumnMajor)
      : matrix{elements_, order, order, order, layout} {
    __builtin_memset(static_cast<void*>(elements_), 0, order * order * sizeof(T));
    for (Index j = 0; j < order; ++j) elements_[j * (order + 1)] = diagonal;
  }
  Square(const Square&) = delete;
  Square& operator=(const Square&) = delete;

  const Matrix<T> matrix;

 private:
  alignas(kCacheLine) T elements_[kLargestOrder * kLargestOrder];
};

}  // namespace kerf
