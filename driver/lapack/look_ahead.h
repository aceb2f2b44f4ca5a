// A factorization from left to right: each panel of columns is factored, and then updates all the
// columns to its right. On threads, the next panel is factored while those updates still go on.
#pragma once

#include "driver/partition.h"
#include "driver/runtime/crew.h"
#include "kernel/scalar.h"
#include "kernel/tuning.h"

namespace kerf {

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
void factor_by_panels(const Tuning& tuning, Panels panels, Factor factor, Update update) {
  // One thread gains nothing by looking ahead, and would pack each panel twice. Many would finish
  // the rest before the next panel, so they first update that together.
  const int threads = threads_at_hand();
  factor(panels[0]);
  for (Index next = 1; next < panels.count(); ++next) {
    const Range last = panels[next - 1],
                ahead = panels.span(next, threads > 1 ? next + 1 : panels.count());
    const Range rest{ahead.end, panels.columns};
    const bool together = threads >= tuning.threads_to_update_together || rest.size() == 0;
    if (together) update(last, ahead);
    const auto urgent = [&] {
      if (!together) update(last, ahead);
      factor(panels[next]);
    };
    // A few threads take whole columns, which then stay in one cache through all of an update.
    const auto others = [&] {
      if (together) return update(last, rest);
      const Partition groups =
          Partition::into(rest, tuning.update_groups_per_thread * threads, panels.width);
      for_each_task({threads, 0}, groups.count(),
                    [&](Index group) { update(last, groups[group]); });
    };
    rest.size() == 0 ? urgent() : both(urgent, others);
  }
}

}  // namespace kerf
