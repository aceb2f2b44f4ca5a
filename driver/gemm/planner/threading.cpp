#include "driver/gemm/planner/threading.h"

#include "driver/context.h"
#include "driver/runtime/invariant.h"
#include "driver/runtime/machine/cpus.h"
#include "driver/runtime/scratch.h"

namespace kerf {
namespace {

struct Grid {
  Index down, across;
};

// Cuts m × n into exactly so many parts, for the least time in the slowest one. A part's time is
// its area once `overhead` is added to each side, which stands for packing and for starting
// streams.
Grid choose_grid(Index m, Index n, Index parts, Grid unit, Grid overhead) {
  Grid best{parts, 1};
  Index least = INT64_MAX;
  for (Index down = parts; down >= 1; --down) {
    if (parts % down != 0) continue;
    const Index rows = round_up(ceil_div(m, down), unit.down);
    const Index columns = round_up(ceil_div(n, parts / down), unit.across);
    const Index cost = (min(rows, m) + overhead.down) * (min(columns, n) + overhead.across);
    if (cost >= least) continue;
    least = cost;
    best = {down, parts / down};
  }
  return best;
}

// Two threads save little by packing B together, and lose a fifth if a virtual machine hides that
// they are on different L3s. A triangle's regions are more, and so pack more, as are those for
// threads that come late.
bool deserves_teams(const Plan& plan, const Shape& s, const Resources& resources) {
  return plan.a == Packing::kPanels && plan.b == Packing::kPanels && !plan.summation.gathers() &&
         !plan.keeps_a_narrow && s.m >= s.n / s.tuning->team_aspect &&
         (resources.threads > 2 || s.triangular() || resources.threads_come_late) &&
         plan.summation.cycles >= s.tuning->cycles_worth_a_team;
}

// At each cut in a column of C a stream starts anew, and the threads' prefetchers take lines from
// one another. That is paid on every pass over C, so it weighs most where a pass is shallow.
Index rows_to_restart(const Shape& s) {
  const Tuning& tuning = *s.tuning;
  const Index depth = max(min(s.k, s.blocking.kc), tuning.shallow_depth);
  // A triangle's many regions would lose more by packing A again.
  if (s.triangular() && depth > tuning.shallow_depth) return tuning.triangle_restart_rows;
  return tuning.restart_elements / depth;
}

// Each region reads or packs its own A and B.
Grid overhead_of(const Plan& plan, const Shape& s) {
  const Tuning& tuning = *s.tuning;
  const Index for_b = plan.b == Packing::kNone ? 1 : tuning.packing_b_vectors;
  const Index packing_a = s.a.along_k ? tuning.transposing_a_columns : tuning.packing_a_columns;
  return {.down = for_b * s.blocking.lanes + rows_to_restart(s),
          .across = plan.a == Packing::kNone ? tuning.reading_a_columns : packing_a};
}

// Spare tasks even out the threads' ends, which matters most if they began at different times.
Index tasks_per_thread(const Summation& summation, const Shape& s, const Resources& resources) {
  const Tuning& tuning = *s.tuning;
  const Index each = summation.cycles / resources.threads;
  if (resources.threads_come_late)
    return min(max(each / tuning.cycles_per_late_task, 1), tuning.most_late_tasks_per_thread);
  if (s.triangular()) return tuning.most_tasks_per_thread;
  return min(max(each / tuning.cycles_per_spare_task, 1), tuning.most_tasks_per_thread);
}

// Sums for every slice are traffic to memory, if they are large. A few threads do better to divide
// such a C.
bool deserves_slices_apart(const Summation& summation, const Shape& s, Index threads) {
  if (summation.slices == 1) return false;
  const Index bytes =
      saturating_product(saturating_product(s.m, s.n), summation.slices * s.element_bytes);
  return bytes <= min(threads * s.tuning->slice_sums_bytes_per_thread, kMostSliceSumsBytes);
}

void cut_for_threads(Plan& plan, const Shape& s, const Resources& resources) {
  const Index threads = resources.threads;
  plan.slices_apart = deserves_slices_apart(plan.summation, s, threads);
  const Grid unit{row_unit(plan, s.blocking), column_unit(s)};
  const Index regions =
      ceil_div(threads * plan.tasks_per_thread, plan.slices_apart ? plan.summation.slices : 1);
  const Grid grid = choose_grid(s.m, s.n, regions, unit, overhead_of(plan, s));
  // Where the caches ask for smaller regions still, their number stays a multiple of the grid's.
  const auto cut = [](Index size, Index& most, Index count, Index by) {
    count = round_up(ceil_div(size, most), count);
    most = min(most, round_up(ceil_div(size, count), by));
    return count;
  };
  plan.least_regions_down = cut(s.m, plan.region_rows, grid.down, unit.down);
  plan.least_regions_across = cut(s.n, plan.region_columns, grid.across, unit.across);
  plan.mc = min(plan.mc, plan.region_rows);
}

}  // namespace

Plan make_plan(const Shape& given, const Summation& summation, const Resources& resources) {
  const Shape s = summation.swapped ? given.swapped() : given;
  Plan plan = choose_blocks(s, summation, resources.caches);
  plan.demand = {resources.threads, summation.cycles};
  if (resources.threads > 1) plan.tasks_per_thread = tasks_per_thread(summation, s, resources);
  if (resources.threads > 1 && deserves_teams(plan, s, resources)) {
    if (!s.triangular() && !resources.threads_come_late) plan.tasks_per_thread = 2;
    plan.teams = static_cast<int>(min(resources.l3_groups, resources.threads));
  } else if (resources.threads > 1) {
    cut_for_threads(plan, s, resources);
  }
  KERF_INVARIANT(0 < plan.mc && plan.mc <= plan.region_rows && plan.region_rows <= s.m);
  KERF_INVARIANT(0 < plan.region_columns && plan.region_columns <= s.n);
  KERF_INVARIANT(footprint_of(plan, s).total() * s.element_bytes <= Scratch::kLeastBytes);
  return plan;
}

Plan plan_for(const Shape& shape, const Summation& summation, int most_threads) {
  const int threads =
      most_threads == 1 ? 1
                        : static_cast<int>(min(most_threads, demand_for(summation.cycles).threads));
  if (threads == 1) return make_plan(shape, summation, {caches(), 1, 1});
  return make_plan(shape, summation,
                   {caches(), threads, cpu_counts().l3_groups, helpers_come_late()});
}

Regions regions_of(const Shape& s, const Plan& plan) {
  const auto cut = [](Index size, Index most, Index least_count, Index unit) {
    const Partition fitting = Partition::by({0, size}, most, unit);
    return fitting.count() >= least_count ? fitting : Partition::into({0, size}, least_count, unit);
  };
  return {cut(s.m, plan.region_rows, plan.least_regions_down, row_unit(plan, s.blocking)),
          cut(s.n, plan.region_columns, plan.least_regions_across, column_unit(s))};
}

Regions square_regions(Index m, Index n, Index threads, const Blocking& blocking) {
  const Index mr = blocking.mr, nr = blocking.nr;
  const Grid grid = choose_grid(m, n, threads, {mr, nr}, {mr, mr});
  return {Partition::into({0, m}, grid.down, mr), Partition::into({0, n}, grid.across, nr)};
}

TeamShare share_of_team(const Shape& s, const Plan& plan, int team) {
  const Index mr = s.blocking.mr, nr = s.blocking.nr;
  const Grid grid = choose_grid(s.m, s.n, plan.teams, {mr, nr}, {mr, nr});
  const auto part = [](Index size, Index index, Index parts, Index unit) {
    return Partition::into({0, size}, parts, unit).part_or_empty(index);
  };
  Range rows = part(s.m, team % grid.down, grid.down, mr);
  Range columns = part(s.n, team / grid.down, grid.across, nr);
  if (s.triangular()) {
    columns = part_of_triangle(s.n, s.uplo == Uplo::kLower, team, plan.teams, nr);
    const TriangleMask mask{s.uplo, s.m / s.n};
    rows = {mask.rows_of(columns.begin, s.m).begin, mask.rows_of(columns.end - 1, s.m).end};
  }
  // Each thread gets the same number of tasks, and at least two. A task packs its own block of A,
  // so blocks are cut across only when they would otherwise be too low to reuse a panel of B.
  constexpr Index kMostTasks = 4096;
  const Index threads = ceil_div(plan.demand.threads, plan.teams);
  const Index least_tasks = max(plan.tasks_per_thread, 2) * threads;
  const Index tasks =
      round_up(min(max(ceil_div(rows.size(), plan.mc), least_tasks), kMostTasks), threads);
  const Grid tasks_grid = choose_grid(rows.size(), min(columns.size(), plan.region_columns), tasks,
                                      {mr, nr}, {mr / 2, 2 * nr});
  return {Partition::into(rows, tasks_grid.down, mr),
          Partition::by(columns, plan.region_columns, nr), tasks_grid.across, 2 * threads};
}

}  // namespace kerf
