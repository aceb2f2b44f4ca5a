// The strategies for a product on one thread. Each says what is packed, and the most rows and
// columns that the caches allow.
#pragma once

#include "driver/gemm/planner/plan.h"

namespace kerf {

// Chooses one, and returns its plan. That has no summation yet, and its sizes are not rounded.
Plan plan_by_strategy(const Shape& shape, const Summation& summation, const Caches& caches);

}  // namespace kerf
