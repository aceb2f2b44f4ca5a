// A factorization from left to right: each panel of columns is factored, and then updates all the
// columns to its right. On threads, the next panel is factored while those updates still go on.
#pragma once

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

// Whether so many rows are better divided among threads than taken by one kernel.
template <class T>
bool is_tall_panel(const Tuning& tuning, Index rows) {
  return rows * kBytes<T> >= tuning.tall_panel_bytes;
}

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
void factor_by_panels(Panels panels, Factor factor, Update update) {
  factor(panels[0]);
  for (Index next = 1; next < panels.count(); ++next) {
    // One thread gains nothing by looking ahead, and would pack the panel twice.
    const Range ahead = panels.span(next, has_helpers() ? next + 1 : panels.count());
    const Range rest{ahead.end, panels.columns};
    both(
        [&] {
          update(panels[next - 1], ahead);
          factor(panels[next]);
        },
        [&] {
          if (rest.size() != 0) update(panels[next - 1], rest);
        });
  }
}

}  // namespace kerf
