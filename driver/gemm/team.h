// Large products on several threads. C is divided among teams, one for each L3, and the threads of
// a team pack each block of B once, together.
#pragma once

#include "driver/gemm/planner/threading.h"
#include "kernel/context.h"

namespace kerf {

// False, with nothing done, if memory is short.
template <class T>
bool run_in_teams(const Context& context, const Product<T>& product, const Plan& plan);

}  // namespace kerf
