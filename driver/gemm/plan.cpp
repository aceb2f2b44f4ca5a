#include "driver/gemm/plan.h"

namespace kerf {
namespace {

Index stride_bytes(const Shape& s, const Storage& storage) {
  return storage.stride * s.element_bytes;
}

Index most_columns(const Shape& s, const Summation& summation) {
  return kBlockOfBBytes / (summation.kc * s.element_bytes) - s.blocking.mr;
}

// A triangle of C is computed a few columns at a time, and each group reads all of A from L2 again.
bool rereads_a(const Shape& s) { return s.triangular() && s.k > 64 && s.n >= 8 * s.blocking.nr; }

// Whether both operands stay in L2, and A is reused too little for packing to pay.
bool fits_in_l2(const Shape& s, const Caches& caches) {
  if (rereads_a(s)) return false;
  const bool aligned = s.a.stride % s.blocking.lanes == 0;
  return s.a.has_columns() &&
         s.n <= (aligned ? s.tuning->columns_worth_packing : s.tuning->columns_worth_aligning) &&
         bytes_of(s, s.m + s.n) <= caches.l2 / 16 * s.tuning->in_place_l2_sixteenths &&
         s.m * s.n * s.element_bytes <= caches.l2 / 2 && !thrashes_in_place(s);
}

void plan_dot(Plan& plan, const Shape& s, const Caches& caches) {
  const Index line_bytes = plan.summation.kc * s.element_bytes;
  if (!s.a.along_k) plan.a = Packing::kLines, plan.mc = caches.l1 / 2 / line_bytes;
  if (!s.b.along_k) plan.b = Packing::kLines;
  plan.region_columns = max(12, caches.l2 / 2 / line_bytes);
}

// A is read once, in place, a few columns at a time, while a piece of C stays in L2.
void plan_streaming_a(Plan& plan, const Shape& s, const Caches& caches) {
  if (plan.summation.kc < s.k) plan.region_rows = caches.l2 * 2 / (s.n * s.element_bytes);
  if (s.m * plan.summation.kc * s.element_bytes > caches.l1 && bytes_of(s, s.m) > caches.l2 / 2)
    plan.rows_ahead = min(6 * s.blocking.lanes, 4 * kCacheLine / s.element_bytes);
  if (s.n <= s.blocking.nr || s.k <= kDepthUnit) plan.walk = Walk::kDown;
  if (plan.walk == Walk::kDown && s.n > s.blocking.nr)
    plan.mc = caches.l2 / 4 / (plan.summation.kc * s.element_bytes);
}

// All of A's block stays in the cache while B streams past once.
void plan_few_rows(Plan& plan, const Shape& s, const Caches& caches) {
  const Index vectors = s.vectors(s.m), tile = s.vectors(s.blocking.mr);
  const bool beyond_l2 = bytes_of(s, s.m) > caches.l2 / 2;
  const Index worth_packing =
      beyond_l2 ? s.tuning->tiles_worth_far_a : s.tuning->tiles_worth_near_a;
  const bool reused = s.n > worth_packing * s.blocking.nr || rereads_a(s);
  const bool panels = reused && fills_panels(s) && s.k > kDepthUnit;
  // A row-major B is read as kc streams at once. It is packed if they would evict one another, or
  // if they come from memory.
  if (!s.b.along_k && !s.b.prepacked &&
      ((panels && aliases(stride_bytes(s, s.b)) && vectors > tile) ||
       (vectors > 1 && s.k > kDepthUnit && bytes_of(s, s.n) > s.tuning->b_bytes_from_memory))) {
    plan.b = Packing::kPanels;
    plan.region_columns = caches.l2 / 4 / (plan.summation.kc * s.element_bytes);
  }
  if (panels) {
    plan.a = Packing::kPanels;
    plan.walk = Walk::kDown;
    return;
  }
  const bool ragged = s.a.stride != round_up(s.m, s.blocking.lanes) && s.m > s.blocking.lanes;
  if (!s.a.has_columns() || (reused && ragged)) plan.a = Packing::kOnePanel;
  // Walking across, each row of tiles makes its own pass over B and C, which must then fit in L2.
  const Index column_bytes = (s.m + plan.summation.kc) * s.element_bytes;
  if (vectors > tile + 1 && s.n * column_bytes > caches.l2 / 2) plan.walk = Walk::kDown;
}

// Only an A that the tiles cannot read is copied. To the shape it is twice its true size.
void plan_complex_tiles(Plan& plan, const Shape& s, const Caches& caches) {
  const Index line_bytes = plan.summation.kc * s.element_bytes / 2;
  const bool thrashes = s.n > s.blocking.nr && aliases(stride_bytes(s, s.a));
  if (s.a.along_k || thrashes) {
    plan.a = Packing::kOnePanel;
    plan.mc = caches.l1 / 2 / line_bytes;
  } else if (bytes_of(s, s.m) > caches.l2) {
    plan.rows_ahead = min(6 * s.blocking.lanes, 4 * kCacheLine / s.element_bytes);
  }
  if (plan.summation.kc < s.k) plan.region_rows = caches.l2 / (s.n * s.element_bytes);
  // A tall A serves few columns, and is read once for them all.
  plan.region_columns = max(s.tuning->complex_tile_columns,
                            caches.l2 / 2 / (2 * line_bytes + min(s.m, plan.mc) * s.element_bytes));
}

void plan_panels(Plan& plan, const Shape& s, const Caches& caches) {
  const Tuning& tuning = *s.tuning;
  const Index line_bytes = plan.summation.kc * s.element_bytes;
  plan.a = Packing::kPanels;
  plan.walk = Walk::kDown;
  plan.mc = caches.l2 / 16 * tuning.block_l2_sixteenths / line_bytes;
  const Index tiles = s.m / s.blocking.mr;
  const bool beyond_l2 = bytes_of(s, s.n) > caches.l2 / 2;
  const bool scattered =
      s.b.along_k ? stride_bytes(s, s.b) % 4096 == 0 : plan.summation.kc > kDepthUnit;
  const Index enough = !scattered                  ? tuning.blocks_worth_b * plan.mc / s.blocking.mr
                       : beyond_l2 && !s.b.along_k ? tuning.tiles_worth_far_b
                                                   : tuning.tiles_worth_scattered_b;
  if (!s.b.prepacked && tiles >= enough) plan.b = Packing::kPanels;
  plan.region_columns = most_columns(s, plan.summation);
  if (s.a.has_columns() && s.n <= tuning.columns_to_prefetch_a &&
      bytes_of(s, s.m) > caches.l2 / 2) {
    plan.prefetch_next_a = true;
    plan.mc = caches.l2 / 8 / line_bytes;
  }
  // Weights come from memory. With few columns, each panel serves them all while the next arrives.
  if (s.a.prepacked && s.n <= 12 * s.blocking.nr) {
    plan.walk = Walk::kAcross;
    plan.mc = s.m;
  }
}

// Outer products of words need both operands packed. A B with contiguous columns stays that way.
void plan_narrow(Plan& plan, const Shape& s, const Caches& caches) {
  if (plan.summation.form == Form::kDot) {
    if (!s.b.along_k) plan.b = Packing::kLines;
    return;
  }
  const Tuning& tuning = *s.tuning;
  const Index line_bytes = plan.summation.kc * s.element_bytes;
  plan.a = Packing::kPanels;
  plan.walk = Walk::kDown;
  plan.mc = caches.l2 / 16 * tuning.block_l2_sixteenths / line_bytes;
  plan.b = s.b.prepacked                                          ? Packing::kOnePanel
           : s.b.along_k && s.m < tuning.blocks_worth_b * plan.mc ? Packing::kLines
                                                                  : Packing::kPanels;
  // With one block of A, B is read once, and need get no further than L2.
  plan.region_columns = s.b.prepacked    ? s.blocking.mr
                        : s.m <= plan.mc ? caches.l2 / 4 / line_bytes
                                         : most_columns(s, plan.summation);
  // Packed weights gain more, as they then need no pass of their own.
  plan.keeps_a_narrow = s.n <= tuning.narrow_panel_columns * (s.a.prepacked ? 3 : 1);
  if (plan.keeps_a_narrow && s.a.prepacked) plan.mc = s.m;
  // Rows are packed into L1. Columns keep the taller block, for long runs of memory.
  if (plan.keeps_a_narrow && s.a.along_k) plan.mc = caches.l1 / 2 * s.widening / line_bytes;
}

}  // namespace

Plan choose_blocks(const Shape& s, const Summation& summation, const Caches& caches) {
  Plan plan{.summation = summation, .region_rows = s.m, .region_columns = s.n, .mc = s.m};
  if (s.widening != 0) {
    plan_narrow(plan, s, caches);
  } else if (summation.form == Form::kDot) {
    plan_dot(plan, s, caches);
  } else if (summation.complex_tiles) {
    plan_complex_tiles(plan, s, caches);
  } else if (fits_in_l2(s, caches)) {
    plan.walk = walk_in_place(s);
  } else if (has_few_rows(s)) {
    plan_few_rows(plan, s, caches);
  } else if (streams_a(s) && !(summation.kc > 8 && thrashes_in_place(s))) {
    plan_streaming_a(plan, s, caches);
  } else if (!s.a.has_columns() && !s.a.prepacked &&
             s.n <= s.tuning->tiles_for_a_in_l1 * s.blocking.nr &&
             bytes_of(s, s.n) <= caches.l1 / 4) {
    // Packing A is much of the work, and is quickest into L1.
    plan.a = Packing::kOnePanel;
    plan.mc = caches.l1 / 2 / (s.k * s.element_bytes);
  } else {
    plan_panels(plan, s, caches);
  }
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
  if (summation.gathers()) {
    // The sums stay in L2 until they are merged.
    const Index room = caches.l2 / 2 / s.element_bytes;
    plan.region_columns = min(plan.region_columns, max(room / min(s.m, plan.mc), 256));
    plan.region_rows = min(plan.region_rows, max(room / min(s.n, plan.region_columns), 512));
  }
  const auto in_units = [](Index size, Index whole, Index unit) {
    return size >= whole ? whole : min(whole, max(round_down(size, unit), unit));
  };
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
  plan.region_columns = s.b.prepacked ? s.blocking.mr : 16;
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
