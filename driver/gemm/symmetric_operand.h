// symm and hemm, where the symmetric operand serves too few columns for packing it to pay.
#pragma once

#include "driver/gemm/product.h"
#include "kernel/context.h"

namespace kerf {

// Either A or B is symmetric or Hermitian. An imaginary beta has been applied.
template <class T>
void multiply_symmetric_in_place(const Context& context, const Product<T>& p);

}  // namespace kerf
