// The engine: carries out a plan, on as many threads as it names.
#pragma once

#include "driver/gemm/planner/threading.h"
#include "kernel/context.h"

namespace kerf {

// C must be column-major, and no size zero. A beta that is not real must be applied already.
template <class T>
void execute(const Context& context, const Product<T>& product, const Plan& plan);

}  // namespace kerf
