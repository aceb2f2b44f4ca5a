// Finds calls that between them take every kind of plan, so that sweeps follow the planner.
#pragma once

#include <map>
#include <string>

#include "driver/gemm/planner/plan.h"
#include "test/support/gemm_call.h"

namespace kerf::test {

// The threads that the calls are planned for.
constexpr int kSweepThreads = 3;

// Such as "outer swapped A:panels B:none".
std::string kind_of(const Plan& plan);

// The route and plan of a column-major call on the current kernel set, with kSweepThreads allowed.
template <class T>
std::string kind_of(const GemmCall& call);

// The cheapest call of each kind, among sizes that leave tails.
template <class T>
std::map<std::string, GemmCall> call_of_each_kind();

}  // namespace kerf::test
