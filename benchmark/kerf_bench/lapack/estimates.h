// What makes a number a fair estimate of a matrix's 1-norm.
#pragma once

#include "maps.h"

namespace kerf::bench {

// Hager's and Higham's method ends at the norm of a column, or at that of the product with one
// alternating vector. Says how the estimate is neither, to within so large a share of it, or is far
// too small; or is empty.
std::string fault_in_estimate(const Map& square, double estimate, double tolerance);

}  // namespace kerf::bench
