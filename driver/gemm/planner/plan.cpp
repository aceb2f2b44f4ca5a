#include "driver/gemm/planner/plan.h"

#include "driver/gemm/planner/strategies.h"

namespace kerf {
namespace {

// Sums that gather stay in L2 until they are merged, unless that would make a region a sliver.
void make_room_for_sums(Plan& plan, const Shape& s, const Caches& caches) {
  constexpr Index kLeastRows = 512, kLeastColumns = 256;
  const Index room = caches.l2 / 2 / s.element_bytes;
  plan.region_columns = min(plan.region_columns, max(room / min(s.m, plan.mc), kLeastColumns));
  plan.region_rows = min(plan.region_rows, max(room / min(s.n, plan.region_columns), kLeastRows));
}

Index in_units(Index size, Index whole, Index unit) {
  return size >= whole ? whole : min(whole, max(round_down(size, unit), unit));
}

}  // namespace

Plan choose_blocks(const Shape& s, const Summation& summation, const Caches& caches) {
  Plan plan = plan_by_strategy(s, summation, caches);
  plan.summation = summation;
  // The rest holds for every strategy.
  if (s.b.must_pack && !summation.complex_tiles && plan.b == Packing::kNone) {
    plan.b = Packing::kPanels;
    plan.walk = Walk::kDown;
  }
  if (plan.b == Packing::kPanels)
    plan.region_columns = min(plan.region_columns, most_columns(s, summation));
  const Index sixteenth = caches.l2 / 16 / s.element_bytes;
  plan.prefetch_b = plan.b == Packing::kNone && s.b.along_k &&
                    s.n * s.k > s.tuning->prefetched_b_sixteenths * sixteenth;
  plan.prefetch_c = s.k >= kDepthUnit && s.m * s.n > s.tuning->prefetched_c_sixteenths * sixteenth;
  if (summation.gathers()) make_room_for_sums(plan, s, caches);
  const Index unit = row_unit(plan, s.blocking);
  plan.region_rows = in_units(plan.region_rows, s.m, unit);
  plan.region_columns = in_units(plan.region_columns, s.n, column_unit(s));
  plan.mc = in_units(plan.mc, plan.region_rows, unit);
  return plan;
}

Plan fit_on_stack(Plan plan, const Shape& s) {
  plan.least_regions_down = plan.least_regions_across = 1;
  if (s.widening != 0) {
    const Index lanes = s.blocking.lanes;
    plan.keeps_a_narrow = plan.summation.form == Form::kOuter;
    if (plan.keeps_a_narrow && !s.a.prepacked) plan.a = Packing::kOnePanel;
    plan.region_rows = plan.mc = s.a.prepacked ? s.blocking.mr : lanes;
    plan.region_columns = s.b.prepacked ? lanes : plan.keeps_a_narrow ? s.blocking.nr : 1;
    return plan;
  }
  if (plan.a == Packing::kPanels && !s.a.prepacked) plan.a = Packing::kOnePanel;
  if (plan.a == Packing::kOnePanel && s.a.has_columns()) plan.a = Packing::kNone;
  if (plan.summation.form == Form::kOuter && !plan.summation.complex_tiles)
    plan.b = s.b.must_pack ? Packing::kOnePanel : Packing::kNone;
  plan.rows_ahead = 0;
  plan.region_rows = plan.mc = s.a.prepacked ? s.blocking.mr : 2 * s.blocking.lanes;
  constexpr Index kMostColumns = 16;  // To begin with. The loop halves whatever is larger.
  plan.region_columns = s.b.prepacked ? s.blocking.mr : kMostColumns;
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
  const Index depth = plan.summation.kc, lanes = s.blocking.lanes;
  const auto packed = [&](Packing packing, Index rows, Index tile) -> Index {
    if (packing == Packing::kNone) return 0;
    if (packing == Packing::kLines) return rows * line_stride(depth, s.element_bytes);
    const Index padded = packing == Packing::kPanels
                             ? round_up(rows, tile)
                             : one_panel_width(s.widening != 0 ? max(rows, lanes) : rows, lanes);
    return round_up(padded * depth, kDepthUnit);
  };
  const bool widens_a = s.widening == 2 && !plan.keeps_a_narrow;
  const Index a = s.a.prepacked && !widens_a ? 0 : packed(plan.a, plan.mc, s.blocking.mr);
  return {s.widening == 2 && !widens_a ? round_up(a / 2, kDepthUnit) : a,
          packed(plan.b, plan.region_columns, s.blocking.nr),
          plan.summation.gathers() ? one_panel_width(plan.region_rows, lanes) * plan.region_columns
                                   : 0};
}

}  // namespace kerf
