// The entrance for products in narrow types. C must be column-major, and sizes may be 0.
#pragma once

#include "driver/gemm/narrow/operand.h"

namespace kerf {

// A matrix of rows × k, whose elements have this type's bits.
template <class Element>
NarrowOperand narrow_operand(const Context& context, NarrowType type,
                             const Matrix<const Element>& x) {
  const View<const Element> view = x.view();
  return {type,
          &context.narrow->packing_of(type),
          {reinterpret_cast<const char*>(x.data), view.row_stride * kBytes<Element>,
           view.column_stride * kBytes<Element>},
          x.rows,
          x.columns,
          !x.by_columns()};
}

// Sum is float or std::int32_t. B is transposed.
template <class Sum>
struct NarrowProduct {
  float alpha;
  NarrowOperand a, b;
  float beta;
  Matrix<Sum> c;

  NarrowProduct transposed() const { return {alpha, b, a, beta, c.transposed()}; }
};

using IntegerProduct = NarrowProduct<std::int32_t>;

void multiply_narrow_floats(const Context& context, const NarrowProduct<float>& p);

// What is added to each element of A, of B, and of the result. The last may have strides of 0.
struct IntegerOffsets {
  std::int32_t a, b;
  View<const std::int32_t> c;
};

void multiply_integers(const Context& context, const IntegerProduct& p,
                       const IntegerOffsets& offsets);

// The sum of each row of integers.
void sum_rows(const Context& context, const NarrowOperand& x, std::int32_t* sums);

// Prepacked integers keep those sums, so many words after the start of their panels.
inline Index row_sums_offset(const NarrowOperand& x, Index rows) {
  return round_up(rows, x.packing->blocking.mr) * x.words();
}

}  // namespace kerf
