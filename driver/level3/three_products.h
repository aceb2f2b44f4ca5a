// gemm3m: a complex product from three real ones, where gemm takes four.
#pragma once

#include "driver/gemm/product.h"
#include "kernel/context.h"

namespace kerf {

// For a general product with a column-major C. One too small to gain is plain gemm. In a larger one,
// the error of an imaginary part is on the scale of the whole element, however small that part is.
template <class R>
void multiply_by_three_products(const Context& context, const Product<Complex<R>>& p);

}  // namespace kerf
