// Chooses what to pack, the blocks, and who computes what. Nothing here changes a result's bits.
#include "driver/plan.h"

#include "driver/workspace.h"

namespace kerf {
namespace {

Index stride_bytes(const Shape& s, const Storage& storage) {
  return storage.stride * s.element_bytes;
}

// Whether both operands stay in L2, and A is reused too little for packing to pay.
bool is_near(const Shape& s, const Caches& caches) {
  return s.a.has_columns() && s.n <= 160 &&
         (s.m + s.n) * s.k * s.element_bytes <= caches.l2 * 3 / 4 &&
         s.m * s.n * s.element_bytes <= caches.l2 / 2 &&
         (!aliases(stride_bytes(s, s.a)) || s.n <= 2 * s.tiling.nr);
}

void plan_dot(Plan& plan, const Shape& s, const Caches& caches) {
  const Index line_bytes = plan.method.kc * s.element_bytes;
  if (!s.a.along_k) plan.a = Packing::kLines, plan.mc = caches.l1 / 2 / line_bytes;
  if (!s.b.along_k) plan.b = Packing::kLines;
  plan.region_columns = max(12, caches.l2 / 2 / line_bytes);
  const bool far = s.m >= 64 && s.m * s.k * s.element_bytes > caches.l2;
  // The hardware follows long rows by itself, unless further passes keep interrupting it.
  if (s.a.along_k && far && line_bytes < 1024) plan.rows_ahead = 8;
  if (s.a.along_k && far && s.n > 4 && s.m * s.k * s.element_bytes > 32 * caches.l2)
    plan.rows_ahead = 4;
}

// A is read once, in place, a few columns at a time, while a piece of C stays in L2.
void plan_streaming_a(Plan& plan, const Shape& s, const Caches& caches) {
  if (plan.method.kc < s.k) plan.region_rows = caches.l2 * 2 / (s.n * s.element_bytes);
  if (s.m * plan.method.kc * s.element_bytes > caches.l1 &&
      s.m * s.k * s.element_bytes > caches.l2 / 2)
    plan.rows_ahead = 6 * s.tiling.lanes;
  if (s.n <= s.tiling.nr || s.k <= kDepthUnit) plan.walk = Walk::kDown;
  if (plan.walk == Walk::kDown && s.n > s.tiling.nr)
    plan.mc = caches.l2 / 4 / (plan.method.kc * s.element_bytes);
}

// All of A's block stays in the cache while B streams past once.
void plan_short_a(Plan& plan, const Shape& s, const Caches& caches) {
  const Index vectors = s.vectors(s.m), tile = s.vectors(s.tiling.mr);
  const bool reused = s.n > 8 * s.tiling.nr;
  if (reused && fills_panels(s) && s.k > kDepthUnit) {
    if (!s.b.along_k && !s.b.prepacked && aliases(stride_bytes(s, s.b)) && vectors > tile) {
      plan.b = Packing::kPanels;
      plan.region_columns = caches.l2 / 4 / (plan.method.kc * s.element_bytes);
    }
    plan.a = Packing::kPanels;
    plan.walk = Walk::kDown;
    return;
  }
  const bool ragged = s.a.stride != round_up(s.m, s.tiling.lanes) && s.m > s.tiling.lanes;
  if (!s.a.has_columns() || (reused && ragged)) plan.a = Packing::kOnePanel;
  // Across, each strip of rows makes its own pass over B and C, so they must be near.
  const Index column_bytes = (s.m + plan.method.kc) * s.element_bytes;
  if (vectors > tile + 1 && s.n * column_bytes > caches.l2 / 2) plan.walk = Walk::kDown;
}

void plan_panels(Plan& plan, const Shape& s, const Caches& caches) {
  const Index line_bytes = plan.method.kc * s.element_bytes;
  plan.a = Packing::kPanels;
  plan.walk = Walk::kDown;
  plan.mc = caches.l2 / 2 / line_bytes;
  // The microkernel reads B in place nearly as fast, so packing pays only over many tiles.
  const Index tiles = s.m / s.tiling.mr;
  const bool far = s.n * s.k * s.element_bytes > caches.l2 / 2;
  const bool scattered =
      s.b.along_k ? stride_bytes(s, s.b) % 4096 == 0 : plan.method.kc > kDepthUnit;
  const Index enough = !scattered ? 12 * plan.mc / s.tiling.mr : far && !s.b.along_k ? 6 : 32;
  if (!s.b.prepacked && tiles >= enough) plan.b = Packing::kPanels;
  plan.region_columns = kTeamBufferBytes / line_bytes - s.tiling.mr;
  if (s.a.prepacked && s.n <= 12 * s.tiling.nr) {
    plan.walk = Walk::kAcross;
    plan.rows_ahead = s.tiling.mr;
    plan.mc = s.m;
  }
}

struct Grid {
  Index down, across;
};

// Cuts m × n into exactly so many parts, for the least time in the slowest one. A part pays for its
// area, and for its rows and columns as if they were so many columns and rows more.
Grid choose_grid(Index m, Index n, Index parts, Grid unit, Grid overhead) {
  Grid best{parts, 1};
  Index least = INT64_MAX;
  for (Index down = parts; down >= 1; --down) {
    if (parts % down != 0) continue;
    const Index rows = round_up(ceil_div(m, down), unit.down);
    const Index columns = round_up(ceil_div(n, parts / down), unit.across);
    const Index cost = (min(rows, m) + overhead.down) * (min(columns, n) + overhead.across);
    if (cost < least) least = cost, best = {down, parts / down};
  }
  return best;
}

void share_among_threads(Plan& plan, const Shape& s, const Resources& resources) {
  const Index threads = resources.threads;
  constexpr Index kCyclesWorthATeam = 2'000'000;
  if (plan.a == Packing::kPanels && plan.b == Packing::kPanels && !plan.method.gathers() &&
      s.m >= s.n / 4 && plan.method.cycles >= kCyclesWorthATeam) {
    plan.teams = static_cast<int>(min(resources.l3_groups, threads));
    return;
  }
  // Spare tasks let the quick threads relieve the slow, where a task is long enough to bear them.
  constexpr Index kCyclesPerSpareTask = 1'000'000;
  const Index each =
      s.triangular() ? 4 : min(max(plan.method.cycles / threads / kCyclesPerSpareTask, 1), 4);
  const Index parts = ceil_div(threads * each, plan.method.slices);
  const Grid unit{row_unit(plan, s.tiling), column_unit(s)};
  const Index lanes = s.tiling.lanes;
  const Grid overhead{(plan.b == Packing::kNone ? 1 : 6) * lanes + 16,
                      plan.a == Packing::kNone ? 6 : 12};
  const Grid grid = choose_grid(s.m, s.n, parts, unit, overhead);
  // Where the caches ask for smaller regions still, their number stays a multiple of the grid's.
  const auto cut = [](Index size, Index& most, Index count, Index by) {
    count = round_up(ceil_div(size, most), count);
    most = min(most, round_up(ceil_div(size, count), by));
    return count;
  };
  plan.least_regions_down = cut(s.m, plan.region_rows, grid.down, unit.down);
  plan.least_regions_across = cut(s.n, plan.region_columns, grid.across, unit.across);
}

}  // namespace

Plan make_plan(const Shape& given, const Method& method, const Resources& resources) {
  const Shape s = method.swapped ? given.swapped() : given;
  const Caches& caches = resources.caches;
  Plan plan{.method = method, .region_rows = s.m, .region_columns = s.n, .mc = s.m};
  plan.demand = {resources.threads, method.cycles};
  if (method.form == Form::kDot) {
    plan_dot(plan, s, caches);
  } else if (is_near(s, caches)) {
    if (s.m > 4 * s.n && s.k <= kDepthUnit) plan.walk = Walk::kDown;
  } else if (is_short(s)) {
    plan_short_a(plan, s, caches);
  } else if (streams_a(s) &&
             !(s.n > 2 * s.tiling.nr && method.kc > 8 && aliases(stride_bytes(s, s.a)))) {
    plan_streaming_a(plan, s, caches);
  } else if (!s.a.has_columns() && !s.a.prepacked && s.n <= 8 * s.tiling.nr &&
             s.n * s.k * s.element_bytes <= caches.l1 / 4) {
    // Packing A is much of the work, and is quickest into L1.
    plan.a = Packing::kOnePanel;
    plan.mc = caches.l1 / 2 / (s.k * s.element_bytes);
  } else {
    plan_panels(plan, s, caches);
  }
  if (s.b.must_pack && plan.b == Packing::kNone) {
    plan.b = Packing::kPanels;
    plan.walk = Walk::kDown;
  }
  if (plan.b == Packing::kPanels)
    plan.region_columns =
        min(plan.region_columns, kTeamBufferBytes / (method.kc * s.element_bytes) - s.tiling.mr);
  if (method.gathers()) {
    // The sums stay in L2 until they are merged.
    const Index room = caches.l2 / 2 / s.element_bytes;
    plan.region_columns = min(plan.region_columns, max(room / min(s.m, plan.mc), 256));
    plan.region_rows = min(plan.region_rows, max(room / min(s.n, plan.region_columns), 512));
  }
  const auto tidy = [](Index size, Index whole, Index unit) {
    return size >= whole ? whole : min(whole, max(round_down(size, unit), unit));
  };
  const Index unit = row_unit(plan, s.tiling);
  plan.region_rows = tidy(plan.region_rows, s.m, unit);
  plan.region_columns = tidy(plan.region_columns, s.n, column_unit(s));
  if (resources.threads > 1) share_among_threads(plan, s, resources);
  plan.mc = tidy(plan.mc, plan.region_rows, unit);
  return plan;
}

Regions regions_of(const Shape& s, const Plan& plan) {
  const auto cut = [](Index size, Index most, Index least_count, Index unit) {
    const Split fitting = Split::by({0, size}, most, unit);
    return fitting.count() >= least_count ? fitting : Split::into({0, size}, least_count, unit);
  };
  return {cut(s.m, plan.region_rows, plan.least_regions_down, row_unit(plan, s.tiling)),
          cut(s.n, plan.region_columns, plan.least_regions_across, column_unit(s))};
}

TeamShare share_of_team(const Shape& s, const Plan& plan, int team) {
  const Index mr = s.tiling.mr, nr = s.tiling.nr;
  const Grid grid = choose_grid(s.m, s.n, plan.teams, {mr, nr}, {mr, nr});
  const auto part = [](Index size, Index index, Index parts, Index unit) {
    return Split::into({0, size}, parts, unit).part_or_empty(index);
  };
  Range rows = part(s.m, team % grid.down, grid.down, mr);
  Range columns = part(s.n, team / grid.down, grid.across, nr);
  if (s.triangular()) {
    columns = part_of_triangle(s.n, s.part == Part::kLower, team, plan.teams, nr);
    const Outline outline{s.part, s.m / s.n};
    rows = {outline.rows_of(columns.begin, s.m).begin, outline.rows_of(columns.end - 1, s.m).end};
  }
  // Each thread gets the same number of tasks, and at least two. A task packs its own block of A,
  // so blocks are cut across only when they would otherwise be too low to reuse a panel of B.
  const Index threads = ceil_div(plan.demand.threads, plan.teams);
  const Index tasks =
      round_up(min(max(ceil_div(rows.size(), plan.mc), (s.triangular() ? 4 : 2) * threads),
                   kMostTeamTasks / 2),
               threads);
  const Grid tasks_grid = choose_grid(rows.size(), min(columns.size(), plan.region_columns), tasks,
                                      {mr, nr}, {mr / 2, 2 * nr});
  return {Split::into(rows, tasks_grid.down, mr), Split::by(columns, plan.region_columns, nr),
          tasks_grid.across, 2 * threads};
}

Plan fit_on_stack(Plan plan, const Shape& s) {
  if (plan.a == Packing::kPanels && !s.a.prepacked) plan.a = Packing::kOnePanel;
  if (plan.a == Packing::kOnePanel && s.a.has_columns()) plan.a = Packing::kNone;
  if (plan.method.form == Form::kOuter)
    plan.b = s.b.must_pack ? Packing::kOnePanel : Packing::kNone;
  plan.rows_ahead = 0;
  plan.least_regions_down = plan.least_regions_across = 1;
  plan.region_rows = plan.mc = s.a.prepacked ? s.tiling.mr : 2 * s.tiling.lanes;
  plan.region_columns = s.b.prepacked ? s.tiling.mr : 16;
  while (footprint_of(plan, s).total() * s.element_bytes > kStackBytes) {
    const Footprint footprint = footprint_of(plan, s);
    if (footprint.a > footprint.b && plan.mc > 1) {
      plan.region_rows = plan.mc /= 2;
    } else {
      plan.region_columns /= 2;
    }
  }
  return plan;
}

Footprint footprint_of(const Plan& plan, const Shape& s) {
  const Index depth = plan.method.kc, lanes = s.tiling.lanes;
  const auto packed = [&](Packing packing, Index rows, Index tile) -> Index {
    if (packing == Packing::kNone) return 0;
    if (packing == Packing::kLines) return rows * line_stride(depth, s.element_bytes);
    const Index padded =
        packing == Packing::kPanels ? round_up(rows, tile) : one_panel_width(rows, lanes);
    return round_up(padded * depth, kDepthUnit);
  };
  return {
      s.a.prepacked ? 0 : packed(plan.a, plan.mc, s.tiling.mr),
      packed(plan.b, plan.region_columns, s.tiling.nr),
      plan.method.gathers() ? one_panel_width(plan.region_rows, lanes) * plan.region_columns : 0};
}

}  // namespace kerf
