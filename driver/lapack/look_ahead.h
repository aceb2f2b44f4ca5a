// A factorization from left to right: each panel of columns is factored, and then updates all the
// columns to its right. On threads, the next panel is factored while those updates still go on.
#pragma once

#include "driver/runtime/ordered_tasks.h"
#include "driver/runtime/pool.h"
#include "driver/runtime/thread_count.h"
#include "kernel/scalar.h"
#include "kernel/tuning.h"

namespace kerf {

// for_each_task, for tasks that call the BLAS. Out of line, as it takes room on the stack.
template <class Task>
[[gnu::noinline]] void each_on_one_thread(Demand demand, Index count, Task task) {
  for_each_task(demand, count, [&](Index index, int seat) {
    const WithoutHelpers alone;
    task(index, seat);
  });
}

// Blocks of `width` columns. They depend on the shape alone, and so do the bits.
struct Panels {
  Index columns, width;

  Index count() const { return ceil_div(columns, width); }
  Range span(Index first, Index end) const { return {first * width, min(end * width, columns)}; }
  Range operator[](Index panel) const { return span(panel, panel + 1); }
};

// For LU and Cholesky. Wide panels suit gemm, and narrow ones leave less to trsm and to the one
// thread that factors.
template <class T>
Panels elimination_panels(const Tuning& tuning, Index columns) {
  const Index least = tuning.narrowest_panel / kParts<T>, most = tuning.widest_panel / kParts<T>;
  return {columns, min(max(round_down(columns / 12, least), least), most)};
}

// factor(panel) and update(panel, columns) take ranges of columns, the last being whole blocks. The
// bits must not depend on how many of those there are in one update.
template <class Factor, class Update>
void factor_in_turn(Panels panels, Factor factor, Update update) {
  for (Index step = 0; step < panels.count(); ++step) {
    factor(panels[step]);
    if (step + 1 < panels.count()) update(panels[step], panels.span(step + 1, panels.count()));
  }
}

// The threads for factor_looking_ahead. It factors each panel on one thread, so it pays only if the
// others have enough to update meanwhile. Otherwise factor_in_turn lets them all share each part.
inline Demand demand_for_looking_ahead(Panels panels, Index cycles) {
  constexpr Index kLeastPanelsPerThread = 2;
  const Demand demand = demand_for(cycles);
  return panels.count() >= kLeastPanelsPerThread * demand.threads ? demand : Demand{1, cycles};
}

// The blocks lie in groups. A step's first task updates and factors the next panel, and each of its
// other tasks updates what is left of one group.
template <class Factor, class Update>
[[gnu::noinline]] void factor_looking_ahead(Demand demand, Panels panels, Factor factor,
                                            Update update) {
  constexpr Index kMostGroups = 64, kGroupsPerThread = 6;
  const Index each = ceil_div(panels.count(), min(kMostGroups, kGroupsPerThread * demand.threads));
  const Index groups = ceil_div(panels.count(), each);
  RareProgress factored, steps_done[kMostGroups];
  factor(panels[0]);
  factored.advance();
  OrderedTasks tasks((panels.count() - 1) * (1 + groups));
  run_together(demand, [&](int /*seat*/) {
    const WithoutHelpers alone;
    tasks.work([&](Index number) {
      const Index step = number / (1 + groups), task = number % (1 + groups);
      const Index group = task == 0 ? (step + 1) / each : task - 1;
      const Range columns = task == 0
                                ? panels[step + 1]
                                : panels.span(max(group * each, step + 2), (group + 1) * each);
      if (columns.size() <= 0) return;
      factored.wait_for(step + 1);
      steps_done[group].wait_for(step);
      update(panels[step], columns);
      if (task == 0) factor(columns);
      (task == 0 ? factored : steps_done[group]).advance();
    });
  });
}

}  // namespace kerf
